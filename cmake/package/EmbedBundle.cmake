# Writes the file BUNDLE to OUTPUT as the array NAME_data. Unlike .incbin, that hides no input from compiler caches.
file(READ "${BUNDLE}" bytes HEX)
string(REPEAT "." 64 line)
string(REGEX REPLACE "${line}" "\\0\n" bytes "${bytes}")
string(REGEX REPLACE "[0-9a-f][0-9a-f]" "0x\\0," bytes "${bytes}")
file(WRITE "${OUTPUT}" "#include \"${NAME}.h\"

const unsigned char ${NAME}_data[] = {
${bytes}};
const size_t ${NAME}_size = sizeof ${NAME}_data;
")
