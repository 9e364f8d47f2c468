package suites

import (
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
)

func expandableClaim(t *T) *corev1.PersistentVolumeClaim {
	return pvc.CreateBound(t, storageclass.Create(t, storageclass.AllowExpansion))
}

// growth is a claim's capacity, and a request for ClaimSize more than that.
type growth struct{ from, to resource.Quantity }

func growthOf(t *T, claim *corev1.PersistentVolumeClaim) growth {
	g := growth{claim.Status.Capacity.Storage().DeepCopy(), claim.Status.Capacity.Storage().DeepCopy()}
	g.to.Add(t.ClaimSize)
	return g
}

// canExpand reports whether expand has a way to grow the pod's volume.
func canExpand(t *T, pod *corev1.Pod) bool {
	return t.Has(feature.Expansion) && (t.Has(feature.OfflineExpansion) || whyNotOnline(t, pod) == "")
}

// expand grows a claim under its pod if it can, and otherwise between that pod and the next. It returns the pod that has it then.
func expand(t *T, claim *corev1.PersistentVolumeClaim, pod *corev1.Pod) *corev1.Pod {
	if t.Has(feature.OfflineExpansion) && whyNotOnline(t, pod) != "" {
		return expandOffline(t, claim, pod)
	}
	expandOnline(t, claim, pod)
	return pod
}

func expandOnline(t *T, claim *corev1.PersistentVolumeClaim, pod *corev1.Pod) {
	requireOnlineGrowth(t, pod)
	t = t.Involving(fixtures.OnlineExpanding)
	size, g := files.Size(t, pod), expandByOneUnit(t, claim)
	pods.Touch(t, pod)
	pvc.AwaitCapacity(t, claim, g.to)
	expectGrew(t.During(fixtures.Expanding, claim), pod, size, g)
}

func expandOffline(t *T, claim *corev1.PersistentVolumeClaim, pod *corev1.Pod) *corev1.Pod {
	size := files.Size(t, pod)
	stopUsing(t, pod, claim)
	g := expandByOneUnit(t, claim)
	next := podOn(t.Involving(fixtures.Expanding), claim)
	pvc.AwaitCapacity(t, claim, g.to)
	expectGrew(t.During(fixtures.Expanding, claim), next, size, g)
	return next
}

// whyNotOnline says why the pod's volume cannot grow under it, or is "" if it should.
func whyNotOnline(t *T, pod *corev1.Pod) string {
	needs := features{feature.OnlineExpansion}
	if !t.Has(feature.OnlineExt4) && t.Pattern != fixtures.Block && strings.HasPrefix(files.FilesystemType(t, pod, pods.DataDir), "ext") && isOwnFilesystem(t, pod) {
		needs = append(needs, feature.OnlineExt4)
	}
	return t.Cluster.Features.UnsupportedReason(needs...)
}

// isOwnFilesystem tells a volume's own filesystem from a directory of its node's.
func isOwnFilesystem(t *T, pod *corev1.Pod) bool {
	return pods.Sh(t, pod, `awk '$5 == "/data" { root = $4 } END { print root }' /proc/self/mountinfo`) == "/"
}

func requireOnlineGrowth(t *T, pod *corev1.Pod) {
	if why := whyNotOnline(t, pod); why != "" {
		t.Unsupportedf("%s", why)
	}
}

// expandByOneUnit asks for ClaimSize more than the driver gave, and waits until all is done but any step on the node.
func expandByOneUnit(t *T, claim *corev1.PersistentVolumeClaim) growth {
	volume, g := pv.Of(t, claim), growthOf(t, claim)
	pvc.Resize(t, claim, g.to)
	// The kubelet leaves a claim alone until the resizer has handed it over.
	t.Await(claim, "to grow, or to wait for its node", func() bool {
		return pvc.NeedsNodeResize(claim) || claim.Status.Capacity.Storage().Cmp(g.to) >= 0
	})
	t.During(fixtures.Expanding, claim).Await(volume, "to have a capacity of "+g.to.String(), func() bool { return volume.Spec.Capacity.Storage().Cmp(g.to) >= 0 })
	return g
}

// expectGrew expects a device to have the new size, and a filesystem, which keeps some for itself, most of what was added.
func expectGrew(t *T, pod *corev1.Pod, before int64, g growth) {
	least := g.to.Value()
	if t.Pattern != fixtures.Block {
		if !isSized(t, before, g.from) {
			t.Notef("The driver's volumes have no size of their own in df, so only the reported capacity was checked.")
			return
		}
		least = before + (g.to.Value()-g.from.Value())/2
	}
	// With no step on the node, its kernel may learn of the new size a moment after the claim does.
	t.Within(20*time.Second).Poll(fmt.Sprintf("the pod's volume of %d bytes to have at least %d", before, least), func() (string, bool) {
		size := files.Size(t, pod)
		return fmt.Sprint(size, " bytes"), size >= least
	})
}
