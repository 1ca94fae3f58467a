"""Loads an object into Python's own process through ctypes, and calls a function from long to long in it.

echo 'long square(long x) { return x * x; }' | cc -xc -c -o square.o -
python3 load_object.py square.o square 12
"""

import os
import sys
from contextlib import ExitStack
from ctypes import CDLL, CFUNCTYPE, byref, c_char_p, c_long, c_void_p

liblink = CDLL("liblink.so.1")
liblink.lnk_session_error.restype = c_char_p


def call(path: str, name: str, argument: int) -> int:
    session, source, loader, module, address = (c_void_p() for _ in range(5))

    def check(status: int) -> None:
        if status != 0:
            sys.exit(os.fsdecode(liblink.lnk_session_error(session)))

    with ExitStack() as handles:
        if liblink.lnk_session_new(byref(session)) != 0:
            raise MemoryError
        handles.callback(liblink.lnk_session_free, session)
        check(liblink.lnk_input_from_file(byref(source), session, os.fsencode(path)))
        handles.callback(liblink.lnk_input_free, source)
        check(liblink.lnk_loader_new(byref(loader), session, 0))
        handles.callback(liblink.lnk_loader_free, loader)
        check(liblink.lnk_module_load_input(byref(module), loader, source))
        handles.callback(liblink.lnk_module_free, module)
        check(liblink.lnk_module_find_symbol(byref(address), module, os.fsencode(name)))
        result: int = CFUNCTYPE(c_long, c_long)(address.value or 0)(argument)
    return result


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit("usage: load_object.py OBJECT FUNCTION NUMBER")
    print(call(sys.argv[1], sys.argv[2], int(sys.argv[3])))
