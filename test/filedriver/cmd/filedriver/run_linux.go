package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/plimsoll/plimsoll/driver/agent"
	"github.com/plimsoll/plimsoll/test/filedriver/plugin"
)

const kubeletDir = "/var/lib/kubelet"

var errUsage = errors.New("usage: filedriver controller [--socket PATH] | node --node NAME | list [--fault F]; each takes --dir DIR")

func run(ctx context.Context, args []string) error {
	if len(args) == 0 || !slices.Contains([]string{"controller", "node", "list"}, args[0]) {
		return errUsage
	}
	flags := flag.NewFlagSet(args[0], flag.ContinueOnError)
	dir := flags.String("dir", "/plimsoll/shared/filedriver", "the directory that the controller and all nodes share")
	socket := flags.String("socket", "/csi/csi.sock", "the controller's CSI socket")
	node := flags.String("node", "", "the node's name")
	faults := flags.String("fault", "", "list the volumes whose fault parameter is exactly this")
	earlier := flags.Bool("earlier", false, "stand for an earlier version of the driver")
	if err := flags.Parse(args[1:]); err != nil {
		return err
	}
	if flags.NArg() > 0 || args[0] == "node" && *node == "" {
		return errUsage
	}
	store, err := plugin.OpenStore(*dir)
	if err != nil {
		return err
	}
	store.Earlier = *earlier
	log := slog.New(slog.NewTextHandler(os.Stderr, nil))
	switch args[0] {
	case "controller":
		return runController(ctx, store, *socket, log)
	case "node":
		return runNode(ctx, store, *node, log)
	}
	handles, err := store.Handles(*faults)
	for _, handle := range handles {
		fmt.Println(handle)
	}
	return err
}

func runController(ctx context.Context, store *plugin.Store, socket string, log *slog.Logger) error {
	config, err := rest.InClusterConfig()
	if err != nil {
		return err
	}
	config.QPS = -1 // A client's rate limit would be most of the time that a burst of attachments takes.
	api, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	controller := plugin.NewController(store, api.CoreV1())
	if err := controller.DamageVolumes(ctx); err != nil {
		return err
	}
	parts, ctx := errgroup.WithContext(ctx)
	parts.Go(func() error { return agent.Serve(ctx, plugin.NewServer(store, controller, nil, log), socket) })
	parts.Go(func() error { return plugin.RunAttacher(ctx, api, controller, log) })
	return parts.Wait()
}

func runNode(ctx context.Context, store *plugin.Store, name string, log *slog.Logger) error {
	node, err := plugin.NewNode(ctx, store, name, func() { os.Exit(2) })
	if err != nil {
		return err
	}
	socket := filepath.Join(kubeletDir, "plugins", plugin.Name, "csi.sock")
	registry := filepath.Join(kubeletDir, "plugins_registry", plugin.Name+"-reg.sock")
	parts, ctx := errgroup.WithContext(ctx)
	parts.Go(func() error { return agent.Serve(ctx, plugin.NewServer(store, nil, node, log), socket) })
	parts.Go(func() error { return agent.Serve(ctx, agent.NewRegistrar(plugin.Name, socket, log), registry) })
	return parts.Wait()
}
