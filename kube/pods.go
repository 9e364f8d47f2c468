package kube

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/remotecommand"
	"k8s.io/client-go/util/exec"
	"k8s.io/streaming/pkg/httpstream"
)

// Output is how a command in a pod ended.
type Output struct {
	Stdout, Stderr string
	Code           int
}

// Exec runs a command in a container. It returns an error only if the command could not be run.
func (c *Client) Exec(ctx context.Context, pod *corev1.Pod, container string, argv ...string) (Output, error) {
	var stdout, stderr bytes.Buffer
	err := c.Stream(ctx, pod, container, argv, &stdout, &stderr)
	exit, exited := errors.AsType[exec.CodeExitError](err)
	if exited {
		err = nil
	}
	return Output{Stdout: strings.TrimSpace(stdout.String()), Stderr: strings.TrimSpace(stderr.String()), Code: exit.Code}, err
}

// Stream runs a command in a container, and passes on its output as it comes.
func (c *Client) Stream(ctx context.Context, pod *corev1.Pod, container string, argv []string, stdout, stderr io.Writer) error {
	url := c.Core.CoreV1().RESTClient().Post().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("exec").
		VersionedParams(&corev1.PodExecOptions{Container: container, Command: argv, Stdout: true, Stderr: true}, clientscheme.ParameterCodec).URL()
	websocket, err := remotecommand.NewWebSocketExecutor(c.REST, http.MethodGet, url.String())
	if err != nil {
		return err
	}
	spdy, err := remotecommand.NewSPDYExecutor(c.REST, http.MethodPost, url)
	if err != nil {
		return err
	}
	// Some proxies in front of an API server carry only SPDY.
	executor, err := remotecommand.NewFallbackExecutor(websocket, spdy, func(err error) bool {
		return httpstream.IsUpgradeFailure(err) || httpstream.IsHTTPSProxyError(err)
	})
	if err != nil {
		return err
	}
	return executor.StreamWithContext(ctx, remotecommand.StreamOptions{Stdout: stdout, Stderr: stderr})
}

// Shell is the command that runs a script, which gets args as $1, $2 and so on, and stops at its first error.
func Shell(script string, args ...string) []string {
	return append([]string{"sh", "-ec", script, "sh"}, args...)
}

// PodSelector names a set of pods.
type PodSelector struct{ Namespace, Labels string }

// Pods lists the pods that any of the selectors names.
func (c *Client) Pods(ctx context.Context, selectors ...PodSelector) (all []corev1.Pod, err error) {
	for _, selector := range selectors {
		list, err := c.Core.CoreV1().Pods(selector.Namespace).List(ctx, metav1.ListOptions{LabelSelector: selector.Labels})
		if err != nil {
			return all, err
		}
		all = append(all, list.Items...)
	}
	return all, nil
}

// Log is what one container wrote.
type Log struct{ Node, Pod, Container, Text string }

// Logs returns what each container of the selected pods has written since a time, and before its last restart.
func (c *Client) Logs(ctx context.Context, since time.Time, selectors ...PodSelector) ([]Log, error) {
	pods, err := c.Pods(ctx, selectors...)
	var logs []Log
	for _, pod := range pods {
		for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			read := func(previous bool) ([]byte, error) {
				return c.Core.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{
					Container: status.Name, SinceTime: &metav1.Time{Time: since}, LimitBytes: new(int64(8 << 20)), Previous: previous,
				}).DoRaw(ctx)
			}
			text, err := read(false)
			if err != nil {
				text = []byte("cannot read the log: " + err.Error())
			}
			if status.RestartCount > 0 {
				if before, err := read(true); err == nil && !bytes.Equal(before, text) {
					text = append(before, text...)
				}
			}
			logs = append(logs, Log{Node: pod.Spec.NodeName, Pod: pod.Name, Container: status.Name, Text: string(text)})
		}
	}
	return logs, err
}
