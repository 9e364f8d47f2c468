# Reads results.json, prints the counts, and fails unless every one of $patterns matches a check, every match passed,
# and the run was on what test-vm is there to try. With no patterns, every check must have passed or be unsupported.
def matches($pattern): .id | test("^(\($pattern))$");

($patterns | split("\n")) as $all
| [.checks[] | select(if $all == [] then .status != "unsupported" and (.id | startswith("bench-") | not) else any(matches($all[]); .) end)] as $focused
| [
    ($all[] as $pattern | select(any($focused[]; matches($pattern)) | not) | "no check matches \($pattern)"),
    ($focused[] | select(.status != "passed") | "\(.id) is \(.status): \(.reason)"),
    (.environment | select(.cgroup != "v2" or .activation != "device-mapper" or .images != "pull")
      | "it ran on cgroup \(.cgroup) with activation \(.activation), and images by \(.images)")
  ] as $faults
| "\($name): \($focused | map(select(.status == "passed")) | length) of \($focused | length) checks passed.",
  ($faults | select(length > 0) | map("FAIL: \(.)\n") | add | halt_error(1))
