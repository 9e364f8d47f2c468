package proxy

import (
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"strings"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/protobuf/proto"
)

var changing = regexp.MustCompile(`^(Create|Delete)|(Publish|Unpublish|Stage|Unstage|Expand|Modify)Volume$`)

// changes reports whether a method changes something, and so must be idempotent.
func changes(method string) bool { return changing.MatchString(path.Base(method)) }

// subjectOf is the name or the id of what a request is about.
func subjectOf(request proto.Message) string {
	switch r := request.(type) {
	case interface{ GetName() string }:
		return r.GetName()
	case interface{ GetVolumeId() string }:
		return r.GetVolumeId()
	case interface{ GetSnapshotId() string }:
		return r.GetSnapshotId()
	case interface{ GetGroupSnapshotId() string }:
		return r.GetGroupSnapshotId()
	}
	return ""
}

// keyOf is the same for a call and its repeats.
func keyOf(method string, request proto.Message) string {
	key := method + " " + subjectOf(request)
	switch r := request.(type) {
	case interface{ GetTargetPath() string }:
		return key + " " + r.GetTargetPath()
	case interface{ GetNodeId() string }:
		return key + " " + r.GetNodeId()
	}
	return key
}

// withoutSecrets takes a request's secrets out of what a driver said of it. Mount flags and a service account's tokens are secret too.
func withoutSecrets(message string, request proto.Message) string {
	var secrets []string
	if r, ok := request.(interface{ GetSecrets() map[string]string }); ok {
		for _, value := range r.GetSecrets() {
			secrets = append(secrets, value)
		}
	}
	if r, ok := request.(*csi.NodePublishVolumeRequest); ok {
		const key = "csi.storage.k8s.io/serviceAccount.tokens"
		var byAudience map[string]struct{ Token string }
		_ = json.Unmarshal([]byte(cmp.Or(r.GetVolumeContext()[key], r.GetSecrets()[key])), &byAudience) // Most requests have none.
		for _, each := range byAudience {
			secrets = append(secrets, each.Token)
		}
	}
	if r, ok := request.(interface{ GetVolumeCapability() *csi.VolumeCapability }); ok {
		for _, flag := range r.GetVolumeCapability().GetMount().GetMountFlags() {
			_, value, _ := strings.Cut(flag, "=")
			secrets = append(secrets, value)
		}
	}
	for _, secret := range secrets {
		if secret != "" {
			message = strings.ReplaceAll(message, secret, "[redacted]")
		}
	}
	return message
}
