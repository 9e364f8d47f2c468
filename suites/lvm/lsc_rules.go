package lvm

import (
	"fmt"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
)

// specRule is something that the API server must refuse. Its specs are merge patches, in YAML, on a valid spec.
type specRule struct {
	id, what string
	// says is a part of the refusal, which names the field.
	says  string
	specs []string
}

// specLock is a change that the API server must refuse, from one valid spec to another.
type specLock struct{ id, what, says, from, to string }

func refuse(id, what, says string, specs ...string) specRule { return specRule{id, what, says, specs} }

func specChecks(valid func(*T) client.Object, rules []specRule, locks []specLock) (checks []Check) {
	for _, rule := range rules {
		checks = append(checks, Check{ID: rule.id, Description: "The API server refuses " + rule.what + ", and names the field.", Run: func(t *T) {
			for _, spec := range rule.specs {
				t.Refused(fmt.Sprintf("the spec %.200s", spec), tryCreateWithSpec(t, valid(t), spec), rule.says)
			}
		}})
	}
	for _, lock := range locks {
		checks = append(checks, Check{ID: lock.id, Description: "The API server refuses to " + lock.what + ".", Run: func(t *T) {
			object := valid(t)
			t.Must(tryCreateWithSpec(t, object, lock.from), "create the object")
			t.Refused("the change "+lock.to, tryPatchSpec(t, object, lock.to), lock.says)
		}})
	}
	return checks
}

func lscRuleChecks() []Check {
	valid := func(t *T) client.Object {
		class := newLocalClass(t)
		class.Spec.LVM.LVMVolumeGroups = []v1alpha1.GroupChoice{{Name: "absent"}}
		return class
	}
	thick := func(entries string) string { return "lvm: {lvmVolumeGroups: [" + entries + "]}" }
	thin := func(more, pool string) string {
		return "lvm: {type: Thin, " + more + "lvmVolumeGroups: [{name: absent, thin: {" + pool + "}}]}"
	}
	requirement := func(text string) string {
		return thick("{labelSelector: {matchExpressions: [{key: k, " + text + "}]}}")
	}
	contiguous := func(value string) string { return "lvm: {thick: {contiguous: " + value + "}}" }
	long := strings.Repeat("x", 254)

	return specChecks(valid, []specRule{
		refuse("lsc-refuse-reclaim-policy", "a missing or unknown reclaimPolicy", "spec.reclaimPolicy", "reclaimPolicy: null", "reclaimPolicy: Recycle"),
		refuse("lsc-refuse-binding-mode", "a missing or unknown volumeBindingMode", "spec.volumeBindingMode", "volumeBindingMode: null", "volumeBindingMode: Later"),
		refuse("lsc-refuse-fs-type", "an unknown fsType", "spec.fsType", "fsType: btrfs"),
		refuse("lsc-refuse-type", "a missing or unknown lvm.type", "spec.lvm.type", "lvm: {type: null}", "lvm: {type: Striped}"),
		refuse("lsc-refuse-cleanup", "an unknown volumeCleanup", "spec.lvm.volumeCleanup", "lvm: {volumeCleanup: Shred}"),
		refuse("lsc-refuse-thin-discard", "Discard with Thin", "spec.lvm.volumeCleanup", thin("volumeCleanup: Discard, ", "poolName: p")),
		refuse("lsc-refuse-thin-contiguous", "contiguous with Thin", "spec.lvm.thick.contiguous", thin("thick: {contiguous: true}, ", "poolName: p")),
		refuse("lsc-refuse-no-groups", "a class with no groups", "spec.lvm.lvmVolumeGroups", "lvm: {lvmVolumeGroups: null}", thick("")),
		refuse("lsc-refuse-many-groups", "more than 256 entries", "spec.lvm.lvmVolumeGroups: Too many", thick(strings.Repeat("{labelSelector: {}}, ", 257))),
		refuse("lsc-refuse-long-name", "a group's name of more than 253 characters", "lvmVolumeGroups[0].name", thick("{name: "+long+"}")),
		refuse("lsc-refuse-repeated-name", "a group that is named twice", "lvmVolumeGroups at most once", thick("{name: a}, {name: b}, {name: a}")),
		refuse("lsc-refuse-entry", "an entry with both or neither of name and labelSelector", "exactly one of name and labelSelector",
			thick("{name: a, labelSelector: {}}"), thick("{}")),
		refuse("lsc-refuse-mixed-list", "a list with both names and selectors", "name in every entry or labelSelector in every entry",
			thick("{name: a}, {labelSelector: {}}")),
		refuse("lsc-refuse-operator", "an unknown selector operator", "matchExpressions[0].operator", requirement("operator: Near")),
		refuse("lsc-refuse-missing-values", "In and NotIn without values", "matchExpressions[0].values",
			requirement("operator: In"), requirement("operator: NotIn, values: []")),
		refuse("lsc-refuse-extra-values", "Exists and DoesNotExist with values", "matchExpressions[0].values",
			requirement("operator: Exists, values: [v]"), requirement("operator: DoesNotExist, values: [v]")),
		refuse("lsc-refuse-thin-no-pool", "Thin without a pool", "thin.poolName", "lvm: {type: Thin}", thin("", "")),
		refuse("lsc-refuse-thick-pool", "Thick with a pool", "thin.poolName", thick("{name: a, thin: {poolName: p}}")),
		refuse("lsc-refuse-pool-name", "a pool's name that is empty or over 253 characters", "thin.poolName", thin("", `poolName: ""`), thin("", "poolName: "+long)),
	}, []specLock{
		{"lsc-fixed-reclaim-policy", "change reclaimPolicy", "reclaimPolicy is immutable", "", "reclaimPolicy: Retain"},
		{"lsc-fixed-binding-mode", "change volumeBindingMode", "volumeBindingMode is immutable", "", "volumeBindingMode: WaitForFirstConsumer"},
		{"lsc-fixed-fs-type", "change fsType", "fsType is immutable", "", "fsType: xfs"},
		{"lsc-fixed-type", "change lvm.type", "type is immutable", "", thin("", "poolName: p")},
		{"lsc-fixed-contiguous", "change contiguous", "contiguous is immutable", contiguous("true"), contiguous("false")},
		{"lsc-fixed-contiguous-absent", "add contiguous to a class", "contiguous is immutable", "", contiguous("true")},
		{"lsc-fixed-contiguous-present", "remove contiguous from a class", "contiguous is immutable", contiguous("true"), "lvm: {thick: null}"},
	})
}
