import('pkgconfig').generate(shared_liblink,
                             libraries_private: library_dependencies,
                             name: 'liblink',
                             filebase: 'liblink',
                             description: 'A linker to embed')
