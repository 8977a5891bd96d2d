# polykern_embed(OUTPUT.s NAME=PATH...) writes the assembly for the table that resources.cpp reads.
# A PATH may be a folder, or empty for an empty file.
function(polykern_embed output)
  set(entries "")
  foreach(pair IN LISTS ARGN)
    string(REGEX MATCH "^([^=]+)=(.*)$" pair "${pair}")
    set(name "${CMAKE_MATCH_1}")
    set(path "${CMAKE_MATCH_2}")
    if(IS_DIRECTORY "${path}")
      file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${path}" "${path}/*")
      list(FILTER files EXCLUDE REGEX "^(__cxx03|experimental|ext)/")
      # A tab sorts before every character of a name.
      list(TRANSFORM files REPLACE ".+" "${name}/\\0\t${path}/\\0")
      list(APPEND entries ${files})
    else()
      list(APPEND entries "${name}\t${path}")
    endif()
  endforeach()
  list(SORT entries)
  list(REMOVE_DUPLICATES entries)

  set(table "")
  set(data "")
  set(paths "")
  set(count 0)
  foreach(entry IN LISTS entries)
    string(REGEX MATCH "^([^\t]+)\t(.*)$" entry "${entry}")
    string(APPEND table ".quad .Lname${count}, .Lbegin${count}, .Lend${count}\n.pushsection .rodata.names, \"a\"\n"
           ".Lname${count}: .asciz \"${CMAKE_MATCH_1}\"\n.popsection\n")
    string(APPEND data ".balign 16\n.Lbegin${count}:\n")
    if(CMAKE_MATCH_2)
      string(APPEND data ".incbin \"${CMAKE_MATCH_2}\"\n")
      list(APPEND paths "${CMAKE_MATCH_2}")
    endif()
    string(APPEND data ".Lend${count}: .byte 0\n")
    math(EXPR count "${count} + 1")
  endforeach()
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT
".section .note.GNU-stack, \"\"
.section .rodata
.globl pk_embedded_files, pk_embedded_file_count
.balign 8
pk_embedded_file_count: .quad @count@
pk_embedded_files:
@table@@data@")
  set_source_files_properties(${output} PROPERTIES OBJECT_DEPENDS "${paths}")
endfunction()
