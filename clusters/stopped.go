package clusters

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// checkRunning names the nodes that are stopped or gone, of which the API server's client could only say "connection refused".
func (c *Cluster) checkRunning(ctx context.Context) error {
	running, err := c.nodesThatAre(ctx, "running")
	if err != nil {
		return err
	}
	stopped := slices.DeleteFunc(c.nodes(), func(node string) bool { return slices.Contains(running, node) })
	if len(stopped) == 0 {
		return nil
	}
	// Starting them is not enough, as their routes and mounts are gone.
	return fmt.Errorf("cluster %[1]s has nodes that are not running, as after a reboot: %[2]s\n"+
		"Remedy: run `plimsoll down --name %[1]s`, and then `plimsoll up --name %[1]s`", c.Name, strings.Join(stopped, ", "))
}

// nodesThatAre returns the nodes whose containers have the status.
func (c *Cluster) nodesThatAre(ctx context.Context, status string) ([]string, error) {
	names, err := c.Engine.Run(ctx, "ps", "--all", "--filter", "label=io.x-k8s.kind.cluster="+c.Name, "--filter", "status="+status, "--format", "{{.Names}}")
	return strings.Fields(names), err
}
