# Writes the file BUNDLE to OUTPUT as the array NAME_data. Unlike .incbin, that hides no input from compiler caches.
file(READ "${BUNDLE}" bytes HEX)
string(REPEAT "." 64 line)
string(REGEX REPLACE "${line}" "\\0\n" bytes "${bytes}")
string(REGEX REPLACE "[0-9a-f][0-9a-f]" "0x\\0," bytes "${bytes}")
set(source "#include \"${NAME}.h\"

const unsigned char ${NAME}_data[] = {
${bytes}};
const size_t ${NAME}_size = sizeof ${NAME}_data;
")

# Make would take a file that a full disk has cut short for up to date.
file(WRITE "${OUTPUT}.draft" "${source}")
file(SIZE "${OUTPUT}.draft" written)
string(LENGTH "${source}" due)
if(written LESS due)
  file(REMOVE "${OUTPUT}.draft")
  message(FATAL_ERROR "can't write ${OUTPUT}: only ${written} of ${due} bytes fitted")
endif()
file(RENAME "${OUTPUT}.draft" "${OUTPUT}")
