export CGO_ENABLED := 0

.PHONY: test-dm
test-dm:
	test/vm/test-dm.sh
