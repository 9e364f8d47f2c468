//go:build linux

package agent

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/plimsoll/plimsoll/driver/roottest"
	"github.com/plimsoll/plimsoll/driver/tools"
	"github.com/plimsoll/plimsoll/driver/tools/wire"
	"github.com/plimsoll/plimsoll/driver/volumes"
)

func TestOnlyAVolumeThatNeverHadAPersistentVolumeIsCollected(t *testing.T) {
	must, ctx := roottest.Must, t.Context()
	owner, dir := roottest.Sandbox(t)
	log, err := os.Create(filepath.Join(dir, "log"))
	must(t, err)
	var store *volumes.Manager
	restart := func() {
		if store != nil {
			must(t, store.Close())
		}
		store, err = volumes.New(volumes.Options{Owner: owner, Node: "worker", Root: dir, Activation: roottest.Activation, Log: slog.New(slog.NewTextHandler(log, nil))})
		must(t, err)
		_, err = store.EnsureGroup(ctx, volumes.GroupSpec{Name: "g", VGName: "data", Devices: []volumes.Device{{Name: "a", Directory: "/files", Size: roottest.GiB}}})
		must(t, err)
		store.Ready()
	}
	restart()
	defer func() { must(t, errors.Join(store.Close(), log.Close())) }()
	want := func(n int) {
		t.Helper()
		if all, err := tools.Inspect(ctx, dir); err != nil || len(all) != n {
			t.Fatalf("LVM has %v, %v; want %d volumes", all, err, n)
		}
	}

	block := volumes.Access{Block: true}
	kept := []string{"pvc-untagged", "pvc-claimed", "pvc-described", "pvc-once-described", "pvc-block", "pvc-formatted", "pvc-clone"}
	for _, name := range append(kept, "pvc-orphan") {
		r := volumes.Request{Name: name, Class: wipedClass, Size: volumes.Range{Required: 8 * roottest.MiB}, Provisional: name != "pvc-untagged"}
		if name == "pvc-clone" {
			r.Source = "g/pvc-formatted"
		}
		_, err := store.Create(ctx, r)
		must(t, err)
		switch name {
		case "pvc-block":
			must(t, store.Stage(ctx, "g/"+name, filepath.Join(dir, name), block))
		case "pvc-formatted", "pvc-clone":
			must(t, store.Stage(ctx, "g/"+name, filepath.Join(dir, name), volumes.Access{}))
		}
		must(t, store.Unstage(ctx, "g/"+name, filepath.Join(dir, name)))
	}

	api := fake.NewClientBuilder().WithObjects(claimOf("class"), persistentVolume("by-hand", "g/pvc-described", corev1.PersistentVolumeReclaimDelete)).Build()
	unreachable := interceptor.NewClient(api, interceptor.Funcs{
		List: func(context.Context, client.WithWatch, client.ObjectList, ...client.ListOption) error {
			return errors.New("unreachable")
		},
	})
	now, o := time.Now(), newOrphans(store, unreachable)
	if _, retained := o.observe(persistentVolume("gone", "g/pvc-once-described", corev1.PersistentVolumeReclaimRetain), now); !retained {
		t.Fatal("a retained volume is not kept at once")
	}
	if must(t, o.sweep(ctx, now)); o.sweep(ctx, now.Add(keepDelay)) == nil {
		t.Fatal("a sweep without the API server succeeded")
	}
	want(len(kept) + 1)

	restart()
	o = newOrphans(store, api)
	must(t, o.sweep(ctx, now))
	want(len(kept) + 1)
	for _, later := range []time.Duration{orphanGrace, time.Hour, 2 * time.Hour} {
		must(t, o.sweep(ctx, now.Add(later)))
		want(len(kept))
	}
	for _, name := range kept {
		must(t, store.Validate(ctx, "g/"+name, block))
	}
	if text, _ := os.ReadFile(log.Name()); !strings.Contains(string(text), wire.LogWipePass+`" volume=g/pvc-orphan`) {
		t.Fatalf("the orphan was not wiped:\n%s", text)
	}
}

func TestCopyIsKeptOnceItIsDescribedOrHasOutlivedItsSource(t *testing.T) {
	must, ctx := roottest.Must, t.Context()
	owner, dir := roottest.Sandbox(t)
	store, err := volumes.New(volumes.Options{Owner: owner, Node: "worker", Root: dir, Activation: roottest.Activation})
	must(t, err)
	defer func() { must(t, store.Close()) }()
	_, err = store.EnsureGroup(ctx, volumes.GroupSpec{Name: "g", VGName: "data", Devices: []volumes.Device{{Name: "a", Directory: "/files", Size: roottest.GiB}}})
	must(t, err)
	store.Ready()
	create := func(r volumes.Request) string {
		r.Class, r.Size = wipedClass, volumes.Range{Required: 4 * roottest.MiB}
		v, err := store.Create(ctx, r)
		must(t, err)
		return v.ID
	}
	source := create(volumes.Request{Name: "source"})
	snapshot, err := store.CreateSnapshot(ctx, "s", source)
	must(t, err)
	seen := create(volumes.Request{Name: "seen", Source: source, Provisional: true})
	last := create(volumes.Request{Name: "last", Source: snapshot.ID, Restore: true, Provisional: true})
	spare := create(volumes.Request{Name: "spare", Source: source, Provisional: true})
	empty := create(volumes.Request{Name: "empty", Provisional: true})
	must(t, store.DeleteSnapshot(ctx, snapshot.ID))

	api, now := fake.NewClientBuilder().Build(), time.Now()
	o := newOrphans(store, api)
	for _, id := range []string{seen, empty} {
		id, retained := o.observe(persistentVolume("pv", id, corev1.PersistentVolumeReclaimDelete), now)
		must(t, o.keepAtOnce(ctx, id, retained))
	}

	// The next driver finds no PersistentVolume, and remembers none.
	o = newOrphans(store, api)
	must(t, errors.Join(o.sweep(ctx, now), o.sweep(ctx, now.Add(orphanGrace))))
	for id, want := range map[string]error{seen: nil, last: nil, spare: volumes.ErrNotFound, empty: volumes.ErrNotFound} {
		if err := store.Validate(ctx, id, volumes.Access{}); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", id, err, want)
		}
	}
}
