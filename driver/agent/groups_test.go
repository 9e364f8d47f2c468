//go:build linux

package agent

import (
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
)

func TestGroupThatHasTheNameLoadsFirst(t *testing.T) {
	group := func(name string, made int64, vgName string) (g v1alpha1.LVMVolumeGroup) {
		g.Name, g.CreationTimestamp, g.Status.VGName = name, metav1.Unix(made, 0), vgName
		return g
	}
	all := []v1alpha1.LVMVolumeGroup{group("newer", 2, ""), group("older", 1, ""), group("holder", 2, "vg")}
	slices.SortFunc(all, byTitle)
	if all[0].Name != "holder" || all[1].Name != "older" {
		t.Fatalf("the order is %s, %s, %s", all[0].Name, all[1].Name, all[2].Name)
	}
}
