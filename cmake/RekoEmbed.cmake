# SPDX-License-Identifier: Apache-2.0

# Writes the bytes of INPUT to OUTPUT as a list of numbers, to be included between the braces of an array. It does so
# while configuring, so that tools which build nothing find the list. A change of INPUT configures again.
function(reko_embed_file input output)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${input})
  file(READ ${input} digits HEX)
  string(REPEAT "." 64 line)
  string(REGEX REPLACE "(${line})" "\\1\n" digits "${digits}")
  string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," numbers "${digits}")
  file(CONFIGURE OUTPUT ${output} CONTENT "${numbers}\n" @ONLY)
endfunction()
