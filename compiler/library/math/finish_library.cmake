# Joins the library's bitcode with what it takes from libclc, and optimises the whole.
# Takes LLVM_BIN, LIBCLC, WRAPPERS (the bitcode that calls libclc), PARTS (the rest) and OUTPUT.
function(llvm tool)
  execute_process(COMMAND ${LLVM_BIN}/${tool} ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

llvm(llvm-link --suppress-warnings --only-needed --internalize ${WRAPPERS} ${LIBCLC} -S -o libclc.ll)
file(READ libclc.ll code)

# libclc spells every step of a double's polynomial as a fused multiply-add, which some devices would have to emulate a
# hundred times in one function. Its bounds hold with the cheaper form.
string(REGEX REPLACE "declare [a-z]+ @llvm\\.fma\\.[^\n]*" "" code "${code}")
string(REPLACE "@llvm.fma." "@llvm.fmuladd." code "${code}")

# OpenCL allows approximate division and square root.
string(REGEX REPLACE ", !fpmath ![0-9]+" "" code "${code}")

# Named metadata would be copied into every module that links the library.
string(REGEX REPLACE "\n!(opencl|llvm\\.ident|llvm\\.module\\.flags)[^\n]*" "" code "${code}")
file(WRITE libclc.ll "${code}")

llvm(llvm-link ${PARTS} libclc.ll -o linked.bc)

# Entry points keep calling each other: what to inline and vectorise depends on the target.
llvm(opt "-passes=function(scalarizer<load-store>),default<O2>,strip-dead-prototypes" -inline-threshold=0
     -vectorize-slp=false -vectorize-loops=false -unroll-runtime=false -discard-value-names linked.bc -o ${OUTPUT})
