package main

import (
	"context"
	"errors"
	"flag"
	"log/slog"
	"os"
	"runtime/debug"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/plimsoll/plimsoll/csiwire/proxy"
	"github.com/plimsoll/plimsoll/csiwire/sanity"
	"github.com/plimsoll/plimsoll/driver/agent"
	"github.com/plimsoll/plimsoll/driver/controller"
	"github.com/plimsoll/plimsoll/driver/csi"
	"github.com/plimsoll/plimsoll/driver/tools"
)

func run(ctx context.Context, args []string) error {
	switch {
	case len(args) > 0 && args[0] == "node":
		return runNode(ctx, args)
	case len(args) > 0 && args[0] == "controller":
		return runController(ctx, args)
	case len(args) > 0 && args[0] == "csi-proxy":
		return proxy.Main(ctx, args[1:])
	case len(args) > 0 && args[0] == "csi-sanity":
		return sanity.Main(args[1:])
	}
	return tools.Run(ctx, args, os.Stdout)
}

func runNode(ctx context.Context, args []string) error {
	o := agent.Options{Version: version(), Log: logger()}
	flags := flag.NewFlagSet(args[0], flag.ContinueOnError)
	flags.StringVar(&o.Owner, "owner", "", "the cluster's id, which marks the kernel devices (required)")
	flags.StringVar(&o.Node, "node", "", "this node's name (required)")
	flags.StringVar(&o.KubeletDir, "kubelet-dir", "/var/lib/kubelet", "the kubelet's root directory")
	config, err := parse(flags, args[1:])
	if err != nil {
		return err
	}
	if o.Owner == "" || o.Node == "" {
		return errors.New("node needs --owner and --node")
	}
	return agent.Run(ctx, config, o)
}

func runController(ctx context.Context, args []string) error {
	logger()
	flags := flag.NewFlagSet(args[0], flag.ContinueOnError)
	socket := flags.String("resizer-socket", "/csi/csi.sock", "where to answer external-resizer")
	config, err := parse(flags, args[1:])
	if err != nil {
		return err
	}
	parts, ctx := errgroup.WithContext(ctx)
	parts.Go(func() error { return agent.Serve(ctx, csi.NewResizerServer(version()), *socket) })
	parts.Go(func() error { return controller.Run(ctx, config) })
	return parts.Wait()
}

// parse reads the flags and finds the cluster: the pod's own, unless one is named. It never reads the user's kubeconfig.
func parse(flags *flag.FlagSet, args []string) (*rest.Config, error) {
	kubeconfig := flags.String("kubeconfig", "", "a kubeconfig file, for running outside a pod")
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	if *kubeconfig == "" {
		return rest.InClusterConfig()
	}
	return clientcmd.BuildConfigFromFlags("", *kubeconfig)
}

// logger gives the process's log, and sends the libraries' output there too.
func logger() *slog.Logger {
	log := slog.New(slog.NewTextHandler(os.Stderr, nil))
	ctrllog.SetLogger(logr.FromSlogHandler(log.Handler()))
	klog.SetSlogLogger(log)
	return log
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "unknown"
}
