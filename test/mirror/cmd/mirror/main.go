// Command mirror packs the built images for a registry on loopback, or serves them and prints its address.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/plimsoll/plimsoll/clusters"
	"github.com/plimsoll/plimsoll/clusters/images"
	"github.com/plimsoll/plimsoll/internal/command"
	"github.com/plimsoll/plimsoll/progress"
	"github.com/plimsoll/plimsoll/test/mirror"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) error {
	ctx, stop := command.Interruptible(context.Background())
	defer stop()
	switch {
	case len(args) == 2 && args[0] == "pack":
		return pack(ctx, args[1])
	case len(args) == 2 && args[0] == "serve":
		address, err := mirror.Serve(ctx, args[1])
		if err == nil {
			fmt.Println(address)
			<-ctx.Done()
		}
		return err
	}
	return errors.New("usage: mirror pack|serve DIR")
}

func pack(ctx context.Context, dir string) error {
	display := progress.New(os.Stderr)
	defer display.Close()
	host, err := clusters.OpenHost(ctx, images.Options{}, display)
	if err != nil {
		return err
	}
	built, err := host.Images.Get(ctx)
	if err != nil {
		return err
	}
	return mirror.Pack(built, dir)
}
