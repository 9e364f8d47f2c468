package images

import (
	"net/url"
	"os"
	"regexp"
	"strings"
)

var proxyVariables = []string{"http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"}

// proxyFlags passes the host's proxy to a container by name alone, so that no command line holds its password.
func proxyFlags() (flags []string) {
	for _, name := range proxyVariables {
		if os.Getenv(name) != "" {
			flags = append(flags, "--env", name)
		}
	}
	return flags
}

var urlPassword = regexp.MustCompile(`(://[^\s/:@]*):[^\s/]*@`)

// withoutPasswords masks the passwords in an error's text, since apt may print a proxy's or an archive's whole address.
func withoutPasswords(err error) error {
	if err == nil {
		return nil
	}
	const mask = ":xxxxx@"
	text := err.Error()
	// A proxy's address need not be a well-formed URL.
	for _, name := range proxyVariables {
		address := os.Getenv(name)
		if _, rest, found := strings.Cut(address, "://"); found {
			address = rest
		}
		if _, password, found := strings.Cut(address[:max(0, strings.LastIndex(address, "@"))], ":"); found {
			text = strings.ReplaceAll(text, ":"+password+"@", mask)
			if decoded, err := url.PathUnescape(password); err == nil {
				text = strings.ReplaceAll(text, ":"+decoded+"@", mask)
			}
		}
	}
	return maskedError{urlPassword.ReplaceAllString(text, "${1}"+mask), err}
}

type maskedError struct {
	text  string
	cause error
}

func (e maskedError) Error() string { return e.text }
func (e maskedError) Unwrap() error { return e.cause }
