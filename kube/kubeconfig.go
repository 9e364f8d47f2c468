package kube

import (
	"errors"
	"os"
	"path/filepath"

	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // A kubeconfig may name this auth-provider.
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// InCluster takes the place of a kubeconfig's path, and stands for the service account of the pod that Plimsoll runs in.
const InCluster = "in-cluster"

// LoadKubeconfig reads a context, or for "" the current one, and returns its settings and namespace.
// As in KUBECONFIG, paths may list several files to merge.
func LoadKubeconfig(paths, context string) (config *rest.Config, namespace string, err error) {
	if paths == InCluster {
		return loadServiceAccount(context)
	}
	rules := &clientcmd.ClientConfigLoadingRules{ExplicitPath: paths}
	if _, err := os.Stat(paths); err != nil && len(filepath.SplitList(paths)) > 1 {
		rules = &clientcmd.ClientConfigLoadingRules{Precedence: filepath.SplitList(paths)}
	}
	raw, err := rules.Load()
	if err == nil {
		// Unlike the usual loader, this never falls back to the cluster that Plimsoll itself runs in.
		// It is given the rules so that a refreshed token is saved, since the old one may then be void.
		direct := clientcmd.NewNonInteractiveClientConfig(*raw, context, &clientcmd.ConfigOverrides{}, rules)
		if config, err = direct.ClientConfig(); err == nil {
			namespace, _, err = direct.Namespace()
		}
	}
	if err != nil {
		// A parser's message can quote the file, and with it a key.
		return nil, "", errors.New(new(Client).Redact(err.Error()))
	}
	return config, namespace, nil
}

func loadServiceAccount(context string) (*rest.Config, string, error) {
	if context != "" {
		return nil, "", errors.New("a service account has no contexts: leave out --context")
	}
	config, err := rest.InClusterConfig()
	if err != nil {
		return nil, "", err
	}
	namespace, err := os.ReadFile(filepath.Join(filepath.Dir(config.BearerTokenFile), "namespace"))
	return config, string(namespace), err
}
