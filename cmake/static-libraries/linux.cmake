# Debian's static OpenSSL calls nothing that glibc 2.17 lacks, so it is taken as it is.
set(openssl ${SOURCES}/libssl-dev/usr)
set(multiarch ${HOSTFIT_PORTABLE}-linux-gnu)
install(FILES ${openssl}/lib/${multiarch}/libcrypto.a ${openssl}/lib/${multiarch}/libssl.a TYPE LIB)
install(DIRECTORY ${openssl}/include/openssl ${openssl}/include/${multiarch}/openssl TYPE INCLUDE)
target_include_directories(curl PRIVATE ${openssl}/include ${openssl}/include/${multiarch})

# What curl's own configuration would find on any 64-bit Linux with glibc.
set(headers ARPA_INET ERRNO FCNTL INTTYPES NET_IF NETDB NETINET_IN NETINET_TCP POLL PTHREAD SIGNAL
    STDBOOL STDINT STDLIB STRING STRINGS SYS_IOCTL SYS_SELECT SYS_SOCKET SYS_STAT SYS_TIME SYS_TYPES
    TIME UNISTD)
list(TRANSFORM headers APPEND _H)
set(present ${headers} BOOL_T CLOCK_GETTIME_MONOTONIC FCNTL FCNTL_O_NONBLOCK FREEADDRINFO GETADDRINFO
    GETADDRINFO_THREADSAFE GETHOSTNAME GETPEERNAME GETSOCKNAME GETTIMEOFDAY GMTIME_R IF_NAMETOINDEX
    INET_NTOP INET_PTON LONGLONG MSG_NOSIGNAL POLL_FINE POSIX_STRERROR_R RECV SELECT SEND SIGACTION
    SIGNAL SOCKADDR_IN6_SIN6_SCOPE_ID SOCKET SOCKETPAIR STRCASECMP STRDUP STRERROR_R STRTOK_R STRTOLL
    STRUCT_SOCKADDR_STORAGE STRUCT_TIMEVAL VARIADIC_MACROS_C99)
list(TRANSFORM present PREPEND HAVE_)
target_compile_definitions(curl PRIVATE ${present} OS="Linux" SIZEOF_INT=4 SIZEOF_LONG=8
  SIZEOF_OFF_T=8 SIZEOF_CURL_OFF_T=8 SIZEOF_SIZE_T=8 SIZEOF_TIME_T=8 USE_THREADS_POSIX USE_OPENSSL
  CURL_DISABLE_NTLM CURL_DISABLE_MIME CURL_DISABLE_OPENSSL_AUTO_LOAD_CONFIG
  # As in Debian's libcurl. The client itself names the system's file of certificates.
  CURL_CA_PATH="/etc/ssl/certs")

list(TRANSFORM opencl_functions REPLACE "\n(.+)" "void \\1(void) {}\n")
file(WRITE ${PROJECT_BINARY_DIR}/OpenCL.c ${opencl_functions})
add_library(OpenCL SHARED ${PROJECT_BINARY_DIR}/OpenCL.c)
set_target_properties(OpenCL PROPERTIES SOVERSION 1)
install(TARGETS OpenCL)

install_licence(openssl ${openssl}/share/doc/libssl-dev/copyright)
install_licence(gcc /usr/share/doc/gcc-12-base/copyright)
