package agent

import (
	"context"
	"log/slog"

	"google.golang.org/grpc"
	registration "k8s.io/kubelet/pkg/apis/pluginregistration/v1"
)

// registrar answers the kubelet, which calls each socket that appears in its plugins_registry directory.
type registrar struct {
	registration.UnimplementedRegistrationServer
	name, endpoint string
	log            *slog.Logger
}

// NewRegistrar gives the server that tells the kubelet where the named driver's CSI socket is.
func NewRegistrar(name, endpoint string, log *slog.Logger) *grpc.Server {
	server := grpc.NewServer()
	registration.RegisterRegistrationServer(server, registrar{name: name, endpoint: endpoint, log: log})
	return server
}

// GetInfo describes the driver.
func (r registrar) GetInfo(context.Context, *registration.InfoRequest) (*registration.PluginInfo, error) {
	return &registration.PluginInfo{
		Type: registration.CSIPlugin, Name: r.name, Endpoint: r.endpoint, SupportedVersions: []string{"1.0.0"},
	}, nil
}

// NotifyRegistrationStatus only logs, since the kubelet retries a registration that failed.
func (r registrar) NotifyRegistrationStatus(_ context.Context, status *registration.RegistrationStatus) (*registration.RegistrationStatusResponse, error) {
	if status.GetPluginRegistered() {
		r.log.Info("registered with the kubelet")
	} else {
		r.log.Error("the kubelet refused the registration", "error", status.GetError())
	}
	return &registration.RegistrationStatusResponse{}, nil
}
