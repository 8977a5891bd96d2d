// As in C, each #include defines assert anew. It looks at NDEBUG wherever it is used.
#undef assert
#define assert(...) __PK_ASSERT_FOR(NDEBUG)(#__VA_ARGS__, __VA_ARGS__)
