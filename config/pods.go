package config

import (
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

var (
	labelForm = regexp.MustCompile(`^[\w./-]+=[\w.-]*$`)
	taintForm = regexp.MustCompile(`^([\w./-]+)(=[\w.-]*)?(?::((?i:NoSchedule|PreferNoSchedule|NoExecute)))?$`)
)

// Selector is NodeSelector as a pod has it.
func (p Pods) Selector() labels.Set {
	set := labels.Set{}
	for _, label := range p.NodeSelector {
		key, value, _ := strings.Cut(label, "=")
		set[key] = value
	}
	return set
}

// Tolerated is Tolerations as a pod has them. A taint with no value stands for any value, and one with no effect for any effect.
func (p Pods) Tolerated() (all []corev1.Toleration) {
	for _, taint := range p.Tolerations {
		parts := taintForm.FindStringSubmatch(taint)
		if parts == nil {
			continue // Only "" gets past Load.
		}
		toleration := corev1.Toleration{Key: parts[1], Operator: corev1.TolerationOpExists}
		if value, given := strings.CutPrefix(parts[2], "="); given {
			toleration.Operator, toleration.Value = corev1.TolerationOpEqual, value
		}
		for _, effect := range []corev1.TaintEffect{corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute} {
			if strings.EqualFold(parts[3], string(effect)) {
				toleration.Effect = effect
			}
		}
		all = append(all, toleration)
	}
	return all
}
