package agent

import (
	"context"
	"log/slog"

	"google.golang.org/grpc"
	registration "k8s.io/kubelet/pkg/apis/pluginregistration/v1"

	"github.com/plimsoll/plimsoll/driver/params"
)

// registrar answers the kubelet, which calls each socket that appears in its plugins_registry directory.
type registrar struct {
	registration.UnimplementedRegistrationServer
	endpoint string
	log      *slog.Logger
}

// NewRegistrar gives the server that tells the kubelet where the CSI socket is.
func NewRegistrar(endpoint string, log *slog.Logger) *grpc.Server {
	server := grpc.NewServer()
	registration.RegisterRegistrationServer(server, registrar{endpoint: endpoint, log: log})
	return server
}

// GetInfo describes the driver.
func (r registrar) GetInfo(context.Context, *registration.InfoRequest) (*registration.PluginInfo, error) {
	return &registration.PluginInfo{
		Type: registration.CSIPlugin, Name: params.DriverName, Endpoint: r.endpoint, SupportedVersions: []string{"1.0.0"},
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
