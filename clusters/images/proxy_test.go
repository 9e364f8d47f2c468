package images

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
)

// setProxy leaves one proxy variable set.
func setProxy(t *testing.T, name, address string) {
	// net/http reads the variables once, and must not keep these for later tests.
	_, _ = http.ProxyFromEnvironment(httptest.NewRequest(http.MethodGet, "/", nil))
	for _, other := range proxyVariables {
		t.Setenv(other, "")
	}
	t.Setenv(name, address)
}

func TestProxyIsPassedByNameAlone(t *testing.T) {
	setProxy(t, "HTTPS_PROXY", "http://me:hunter2@proxy.test")
	if got := proxyFlags(); !slices.Equal(got, []string{"--env", "HTTPS_PROXY"}) {
		t.Errorf("the flags are %q", got)
	}
}

func TestPasswordsAreMasked(t *testing.T) {
	for _, c := range []struct{ proxy, text, want string }{
		{"http://me:a%2Fb@proxy.test", "http://me:a%2Fb@proxy.test, or me:a/b@proxy.test", "http://me:xxxxx@proxy.test, or me:xxxxx@proxy.test"},
		{"me:p@ss@proxy.test:3128", "bad proxy me:p@ss@proxy.test:3128", "bad proxy me:xxxxx@proxy.test:3128"},
		{"", "deb https://me:hunter2@apt.test/debian", "deb https://me:xxxxx@apt.test/debian"},
		{"http://proxy.test:3128", "http://r.test:5000/node:v1@sha256:ab", "http://r.test:5000/node:v1@sha256:ab"},
	} {
		setProxy(t, "http_proxy", c.proxy)
		err := withoutPasswords(fmt.Errorf("%s %w", c.text, context.Canceled))
		if err.Error() != c.want+" context canceled" || !errors.Is(err, context.Canceled) {
			t.Errorf("%q became %q", c.text, err)
		}
	}
}
