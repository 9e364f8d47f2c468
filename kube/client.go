// Package kube talks to an API server: requests, watches, commands in pods, and text that is safe to show.
package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	groupsnapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumegroupsnapshot/v1"
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apiruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// Client is a connection to one cluster. Its scheme knows Kubernetes' own kinds and volume snapshots, and may be added to.
type Client struct {
	client.WithWatch
	Core kubernetes.Interface
	REST *rest.Config

	secrets []string
}

// Errors come back as values; the libraries' logs would only break up the progress lines.
var silenceLibraries = sync.OnceFunc(func() {
	klog.SetLogger(logr.Discard())
	log.SetLogger(logr.Discard())
})

// NewClient prepares a client, and sends no request.
func NewClient(config *rest.Config) (*Client, error) {
	silenceLibraries()
	config = rest.CopyConfig(config)
	config.UserAgent = "plimsoll"
	config.WarningHandler = rest.NoWarnings{}
	config.QPS = cmp.Or(config.QPS, -1) // A limit of ours would be what a burst measures.
	c := &Client{REST: config, secrets: secretsOf(config)}
	scheme := apiruntime.NewScheme()
	err := errors.Join(clientscheme.AddToScheme(scheme), snapshotv1.AddToScheme(scheme), groupsnapshotv1.AddToScheme(scheme))
	if err != nil {
		return nil, err
	}
	if c.WithWatch, err = client.NewWithWatch(config, client.Options{Scheme: scheme}); err != nil {
		return nil, err
	}
	c.Core, err = kubernetes.NewForConfig(config)
	return c, err
}

// Ping says why the API server does not serve this user, if it does not.
func (c *Client) Ping(ctx context.Context, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	// Unlike /version, this is not served to anonymous users.
	err := c.Core.Discovery().RESTClient().Get().AbsPath("/api").Do(ctx).Error()
	switch {
	case err == nil:
		return nil
	case apierrors.IsUnauthorized(err), apierrors.IsForbidden(err), strings.Contains(err.Error(), "expired certificate"):
		return fmt.Errorf("%s refused the kubeconfig's credentials, which may have expired; log in again", c.Redact(c.REST.Host))
	}
	return fmt.Errorf("cannot reach the API server: %s", c.Redact(err.Error()))
}

// KubeletPage decodes one of a kubelet's own pages, read through the API server.
func KubeletPage[Page any](ctx context.Context, c *Client, node, path string) (page Page, err error) {
	body, err := c.Core.CoreV1().RESTClient().Get().Resource("nodes").Name(node).SubResource("proxy").Suffix(path).DoRaw(ctx)
	if err == nil {
		err = json.Unmarshal(body, &page)
	}
	return page, err
}
