// Command filedriver is the CSI driver files.plimsoll.dev: `controller`, `node` and `list`.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "filedriver:", err)
		os.Exit(1)
	}
}
