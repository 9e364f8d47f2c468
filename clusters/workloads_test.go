package clusters

import (
	"errors"
	"net"
	"net/http"
	"testing"
	"time"
)

func TestAwaitOutlastsAnAPIServerThatIsTooBusyForAHandshake(t *testing.T) {
	silent, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = silent.Close() }()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "https://"+silent.Addr().String(), nil)
	if err != nil {
		t.Fatal(err)
	}
	impatient := http.Client{Transport: &http.Transport{TLSHandshakeTimeout: time.Millisecond}}
	response, busy := impatient.Do(request)
	if busy == nil {
		t.Fatal("it answered", response.Body.Close())
	}
	refusal := errors.New("forbidden")
	answers := []error{busy, refusal}

	err = new(Cluster).Await(t.Context(), func() (string, error) {
		answer := answers[0]
		answers = answers[1:]
		return "", answer
	})

	if !errors.Is(err, refusal) {
		t.Errorf("the wait ended with %v, want it to go on until %v", err, refusal)
	}
}
