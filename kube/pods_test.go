package kube

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"
)

// serveSPDY answers an exec as a command that writes to both streams and exits with 3.
func serveSPDY(w http.ResponseWriter, r *http.Request) {
	if _, err := httpstream.Handshake(r, w, []string{"v4.channel.k8s.io"}); err != nil {
		return
	}
	texts := map[string]string{
		corev1.StreamTypeStdout: "out\n", corev1.StreamTypeStderr: "err\n",
		corev1.StreamTypeError: `{"status":"Failure","reason":"NonZeroExitCode","details":{"causes":[{"reason":"ExitCode","message":"3"}]}}`,
	}
	connection := spdy.NewResponseUpgrader().UpgradeResponse(w, r, func(stream httpstream.Stream, replied <-chan struct{}) error {
		go func() {
			<-replied
			_, _ = io.WriteString(stream, texts[stream.Headers().Get(corev1.StreamType)])
			_ = stream.Close()
		}()
		return nil
	})
	if connection != nil {
		<-connection.CloseChan()
		_ = connection.Close()
	}
}

func TestExecFallsBackToSPDY(t *testing.T) {
	var refused atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Upgrade") == "websocket" {
			refused.Store(true)
			http.Error(w, "this proxy carries only SPDY", http.StatusBadRequest)
			return
		}
		serveSPDY(w, r)
	}))
	defer server.Close()
	api, err := NewClient(&rest.Config{Host: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	got, err := api.Exec(ctx, &corev1.Pod{Namespace: "ns", Name: "pod"}, "main", "true")
	if want := (Output{Stdout: "out", Stderr: "err", Code: 3}); err != nil || got != want || !refused.Load() {
		t.Errorf("got %+v and %v (WebSocket was tried: %t), want %+v", got, err, refused.Load(), want)
	}
}
