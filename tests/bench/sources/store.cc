// Writes a key to a new RocksDB store, compacts it into a table file, and reads it back.
#include <iostream>
#include <memory>
#include <rocksdb/db.h>

int main(int count, char **arguments)
{
    rocksdb::Options options;
    options.create_if_missing = true;
    rocksdb::DB *opened = nullptr;
    if (count != 2 || !rocksdb::DB::Open(options, arguments[1], &opened).ok())
        return 1;
    const std::unique_ptr<rocksdb::DB> store(opened);
    std::string value;
    if (!store->Put({}, "answer", "42").ok() || !store->CompactRange({}, nullptr, nullptr).ok() ||
        !store->Get({}, "answer", &value).ok())
        return 1;
    std::cout << "answer=" << value << '\n';
}
