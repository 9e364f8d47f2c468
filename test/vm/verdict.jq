# Reads results.json, prints the counts, and fails unless every one of $patterns matches a check,
# every match passed, and the run was on what test-vm is there to try.
def matches($pattern): .id | test("^(\($pattern))$");

($patterns | split("\n")) as $all
| [.checks[] | select(any(matches($all[]); .))] as $focused
| [
    ($all[] as $pattern | select(any($focused[]; matches($pattern)) | not) | "no check matches \($pattern)"),
    ($focused[] | select(.status != "passed") | "\(.id) is \(.status): \(.reason)"),
    (.environment | select(.cgroup != "v2" or .activation != "device-mapper")
      | "it ran on cgroup \(.cgroup) with activation \(.activation)")
  ] as $faults
| "\($name): \($focused | map(select(.status == "passed")) | length) of \($focused | length) focused checks passed.",
  ($faults | select(length > 0) | map("FAIL: \(.)\n") | add | halt_error(1))
