package cli_test

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

const token = "made-up-0123456789"

// oidcUser has a token that is good until 2100, so that no issuer is asked for another.
var oidcUser = "{auth-provider: {name: oidc, config: {idp-issuer-url: 'https://127.0.0.1:1', client-id: c, id-token: e30." +
	base64.RawURLEncoding.EncodeToString([]byte(`{"exp":4102444800}`)) + ".e30}}}"

// apiServer answers every request with status, and echoes the credentials, as a careless proxy might.
func apiServer(t *testing.T, status int) (server *httptest.Server, kubeconfig string, requests *atomic.Int32) {
	requests = new(atomic.Int32)
	server = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		http.Error(w, "no use for "+strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), status)
	}))
	t.Cleanup(server.Close)
	authority := base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	return server, fmt.Sprintf(`apiVersion: v1
kind: Config
current-context: c
contexts: [{name: c, context: {cluster: c, user: u}}]
clusters: [{name: c, cluster: {server: %q, certificate-authority-data: %s}}]
users: [{name: u, user: {token: %s}}]
`, server.URL, authority, token), requests
}

func TestUnusableClusterIsReportedWithoutItsToken(t *testing.T) {
	for _, c := range []struct {
		name, flags, cause string
		// status is 0 for a server that has gone.
		status int
		// edit replaces its first text in the kubeconfig with its second.
		edit [2]string
	}{
		{name: "closed port", cause: "connection refused"},
		{name: "401", status: 401, cause: "log in again"},
		{name: "500", status: 500, cause: "no use for"},
		{name: "oidc", status: 401, edit: [2]string{"{token: " + token + "}", oidcUser}, cause: "log in again"},
		{name: "several files", status: 401, flags: string(filepath.ListSeparator) + "absent", cause: "log in again"},
		{name: "unknown context", status: 401, flags: " --context elsewhere", cause: "elsewhere"},
		{name: "broken file", status: 401, edit: [2]string{"{token: " + token + "}", "{token: [" + token + "]}"}, cause: "--kubeconfig"},
	} {
		t.Run(c.name, func(t *testing.T) {
			server, kubeconfig, _ := apiServer(t, c.status)
			if c.status == 0 {
				server.Close()
			}
			sandbox(t, map[string]string{"k": strings.Replace(kubeconfig, c.edit[0], c.edit[1], 1)})
			texts := map[string]string{}
			for _, command := range []string{"run --dry-run", "clean", "run"} {
				stdout, stderr := plimsoll(t, command+" --kubeconfig k"+c.flags, 2, c.cause)
				texts[command] = stdout + stderr
			}
			wroteReports(t, "out", strings.TrimPrefix(c.cause, "--"))
			maps.Copy(texts, tree(t, "out"))
			for where, text := range texts {
				if strings.Contains(text, token) {
					t.Errorf("the token is in %s", where)
				}
			}
		})
	}
}

func TestUsersOwnKubeconfigIsNeverUsed(t *testing.T) {
	_, kubeconfig, requests := apiServer(t, 401)
	sandbox(t, map[string]string{".kube/config": kubeconfig, ".kube/broken": "users: [", "empty": ""})
	before := tree(t, ".kube")
	// Using the first would reach the server, and merely reading the second would change the message.
	for _, own := range []string{".kube/config", ".kube/broken"} {
		path, err := filepath.Abs(own)
		must(t, err)
		t.Setenv("KUBECONFIG", path)
		plimsoll(t, "run", 2, "no container engine")
		plimsoll(t, "up", 2, "no container engine")
		plimsoll(t, "clean", 2, "needs --kubeconfig")
		plimsoll(t, "run --kubeconfig absent", 2, "absent: no such file")
		plimsoll(t, "run --kubeconfig empty", 2, "--kubeconfig empty")
	}
	if requests.Load() > 0 || !maps.Equal(tree(t, ".kube"), before) {
		t.Errorf("the user's cluster got %d requests, and their files are %q", requests.Load(), tree(t, ".kube"))
	}
	plimsoll(t, "run --kubeconfig .kube/config", 2, "log in again")
	if requests.Load() == 0 {
		t.Error("the cluster was not reached even when it was named")
	}
}
