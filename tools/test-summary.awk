# Turns the output of `ctest --verbose` into a line for each test, the output of those that failed,
# a list of what was skipped, and a total. A test that ends with "N passed, N failed" counts as
# that many, and any other as one.

/^[0-9]+: / {
  test = $1 + 0
  line = substr($0, length($1) + 2)
  output[test] = output[test] "    " line "\n"
  if (line != "") last_line[test] = line
  if (line ~ /^[0-9]+ passed, [0-9]+ failed$/) {
    cases_passed[test] += $2
    cases_failed[test] += $4
  }
  next
}

match($0, /^ *[0-9]+\/[0-9]+ Test +#[0-9]+: /) {
  test = substr($3, 2) + 0
  print
  passed += cases_passed[test]
  if ($0 ~ / Passed +[0-9.]+ sec$/) {
    if (!(test in cases_failed)) passed++
  } else if ($0 ~ /\*\*\*Skipped/) {
    skipped = skipped "Skipped: " $4 " (" last_line[test] ")\n"
  } else {
    printf "%s", output[test]
    failures = failures "Failed: " $4 "\n"
    failed += cases_failed[test] > 0 ? cases_failed[test] : 1
  }
  fflush()
}

sub(/^SKIPPED /, "") { skipped = skipped "Skipped: " $0 "\n" }

sub(/^FAILED /, "") {
  failures = failures "Failed: " $0 "\n"
  failed++
}

/^CTEST FAILED$/ && !failed {
  failures = "Failed: ctest itself; see test.log in the build folder\n"
  failed++
}

END {
  printf "\n%s%s%d passed, %d failed\n", skipped, failures, passed, failed
  exit failed > 0
}
