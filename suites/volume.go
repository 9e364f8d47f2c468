package suites

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/nodes"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
	"github.com/plimsoll/plimsoll/kube"
)

func volumeChecks() []Check {
	return slices.Concat(
		volumeDataChecks(), volumeMountChecks(), subPathChecks(), fsGroupChecks(), volumeModeChecks(), volumeSizeChecks(), volumePlacementChecks(),
		volumeLimitChecks(), cloneChecks(),
		extended(copyChecks(clones()), volumeContentChecks(), moveChecks(), attributesChecks(), stressChecks()))
}

func volumeDataChecks() []Check {
	return []Check{{
		ID:            "volume-provision",
		Description:   "A claim of the class, as it is, gets a volume.",
		Subject:       driver,
		StorageBudget: budget{Claims: 1},
		Owns:          fixtures.Provisioning,
		Run: func(t *T) {
			claim := pvc.CreateBound(t, storageclass.Create(t))

			expectClaimRef(t, pv.Of(t, claim), claim)
		},
	}, {
		ID:            "volume-mount",
		Description:   "A pod starts on a new claim of the class, as it is, writes a file there and reads it.",
		Subject:       driver,
		StorageBudget: budget{Claims: 1},
		Owns:          fixtures.Mounting,
		Run: func(t *T) {
			pod := pods.Run(t, pods.Mount(pvc.Create(t, storageclass.Create(t))))

			files.Expect(t, pod, noteOnVolume, files.Write(t, pod, noteOnVolume))
		},
	}, {
		ID:            "volume-data-integrity",
		Description:   "Random files of several sizes, from none to many megabytes, read back unchanged in the next pod.",
		Subject:       driver,
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			sizes := strings.Fields(fmt.Sprint("0 1 4095 4096 4097 1048577 ", min(t.ClaimSize.Value()/4, 32*mebibyte)))
			claim := pvc.CreateBound(t, storageclass.Create(t))
			writer := pods.Run(t, pods.Mount(claim))
			// The sums are of the bytes on their way in, not of what the volume gives back.
			written := pods.Sh(t, writer, `for n; do sum=$(head -c $n /dev/urandom | tee /data/$n | md5sum); echo $n $sum; done`, sizes...)
			release(t, writer, claim)

			reader := pods.Run(t, pods.Mount(claim))

			read := pods.TrySh(t, reader, `for n; do sum=$(md5sum </data/$n); echo $(stat -c %s /data/$n) $sum; done`, sizes...)
			t.During(fixtures.Persistence, reader).Expect(read == kube.Output{Stdout: written},
				fmt.Sprintf("the files' sizes and sums to be %q", written), "%q %s", read.Stdout, read.Stderr)
		},
	}, {
		ID:            "volume-multiple",
		Description:   "Two volumes in one pod keep their data apart, and each brings its own to the next pod.",
		Subject:       driver,
		StorageBudget: budget{Claims: 2},
		Run: func(t *T) {
			// WaitForFirstConsumer puts both where one node can use them.
			class := storageclass.Create(t, storageclass.WaitForFirstConsumer)
			one, two := pvc.Create(t, class), pvc.Create(t, class)
			writer := pods.Run(t, pods.MountAt(one, "/left"), pods.MountAt(two, "/right"))
			inOne, inTwo := files.Write(t, writer, "/left/file"), files.Write(t, writer, "/right/file")
			t.DeleteAndWait(writer)

			swapped := pods.Run(t, pods.MountAt(two, "/left"), pods.MountAt(one, "/right"))

			files.Expect(t, swapped, "/left/file", inTwo)
			files.Expect(t, swapped, "/right/file", inOne)
		},
	}, {
		ID:            "volume-statefulset",
		Description:   "Each pod of a StatefulSet finds its own data again when it is replaced.",
		Subject:       driver,
		StorageBudget: budget{Claims: 2},
		Run: func(t *T) {
			const replicas = 2
			set := statefulSetOn(t, storageclass.Create(t), replicas)
			var members [replicas]*corev1.Pod
			var texts [replicas]string
			t.Together(replicas, func(t *T, i int) {
				members[i] = &corev1.Pod{Namespace: set.Namespace, Name: fmt.Sprintf("%s-%d", set.Name, i)}
				pods.AwaitRunning(t, members[i])
				texts[i] = files.Write(t, members[i], "/data/file")
			})

			for i, member := range members {
				// Otherwise chance would decide whether this meets a fault in moving a volume.
				t.Patch(set, func() { set.Spec.Template.Spec.NodeSelector[corev1.LabelHostname] = nodes.Of(t, member).Hostname })
				t.Await(set, "to be seen by its controller", func() bool { return set.Status.ObservedGeneration == set.Generation })
				t.DeleteAndWait(member)
				pods.AwaitRunning(t, member)
				files.Expect(t, member, "/data/file", texts[i])
			}
		},
	}}
}

// statefulSetOn creates a StatefulSet whose pods each mount a claim of the class.
func statefulSetOn(t *T, class string, replicas int32) *appsv1.StatefulSet {
	labelled := metav1.ObjectMeta{Labels: t.Labels()}
	claim := corev1.PersistentVolumeClaim{ObjectMeta: labelled, Spec: pvc.New(t, class).Spec}
	claim.Name = "data"
	pod := pods.New(t, pods.Restarting, pods.OnDriverNodes(t))
	pod.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: claim.Name, MountPath: pods.DataDir}}
	set := &appsv1.StatefulSet{Name: t.Name("set"), Spec: appsv1.StatefulSetSpec{
		Replicas:             &replicas,
		ServiceName:          "none",
		PodManagementPolicy:  appsv1.ParallelPodManagement,
		UpdateStrategy:       appsv1.StatefulSetUpdateStrategy{Type: appsv1.OnDeleteStatefulSetStrategyType},
		Selector:             &metav1.LabelSelector{MatchLabels: t.Labels()},
		Template:             corev1.PodTemplateSpec{ObjectMeta: labelled, Spec: pod.Spec},
		VolumeClaimTemplates: []corev1.PersistentVolumeClaim{claim},
	}}
	t.Create(set)
	return set
}
