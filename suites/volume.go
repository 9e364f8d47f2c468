package suites

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/plimsoll/plimsoll/fixtures"
)

func volumeChecks() []Check {
	return slices.Concat(volumeDataChecks(), volumeMountChecks(), volumeModeChecks(), volumeSizeChecks(), volumePlacementChecks())
}

func volumeDataChecks() []Check {
	return []Check{{
		ID:      "volume-data-integrity",
		Proves:  "Random files of several sizes, from none to many megabytes, read back unchanged in the next pod.",
		Subject: driver,
		Holds:   holds{Claims: 1},
		Run: func(t *T) {
			sizes := strings.Fields(fmt.Sprint("0 1 4095 4096 4097 1048577 ", min(t.Unit.Value()/4, 32*mebibyte)))
			claim := t.BoundClaim(t.Class())
			writer := t.RunningPod(fixtures.Mount(claim))
			// The sums are of the bytes on their way in, not of what the volume gives back.
			written := t.Sh(writer, `for n; do echo $n $(head -c $n /dev/urandom | tee /data/$n | md5sum); done`, sizes...)
			t.Remove(writer)

			reader := t.RunningPod(fixtures.Mount(claim))

			read := t.Sh(reader, `for n; do echo $(stat -c %s /data/$n) $(md5sum </data/$n); done`, sizes...)
			fixtures.Equal(t, "the files' sizes and sums", read, written)
		},
	}, {
		ID:      "volume-multiple",
		Proves:  "Two volumes in one pod keep their data apart, and each brings its own to the next pod.",
		Subject: driver,
		Holds:   holds{Claims: 2},
		Run: func(t *T) {
			// Late binding puts both where one node can use them.
			class, onNode := t.Class(fixtures.Late), fixtures.OnNode(t.DriverNodes()[0])
			one, two := t.Claim(class), t.Claim(class)
			writer := t.RunningPod(fixtures.MountAt(one, "/left"), fixtures.MountAt(two, "/right"), onNode)
			inOne, inTwo := t.Write(writer, "/left/file"), t.Write(writer, "/right/file")
			t.Remove(writer)

			swapped := t.RunningPod(fixtures.MountAt(two, "/left"), fixtures.MountAt(one, "/right"), onNode)

			t.ExpectFile(swapped, "/left/file", inTwo)
			t.ExpectFile(swapped, "/right/file", inOne)
		},
	}, {
		ID:      "volume-clone",
		Proves:  "A clone starts with its source's data, and a write to the clone does not reach the source.",
		Subject: driver,
		Needs:   needs{fixtures.Clone},
		Holds:   holds{Claims: 2},
		Run: func(t *T) {
			class := t.Class()
			source := t.BoundClaim(class)
			text := t.Seed(source, "/data/file")

			clone := t.BoundClaim(class, fixtures.CloneOf(source))

			onClone, onSource := t.Pod(fixtures.Mount(clone)), t.Pod(fixtures.Mount(source))
			t.AwaitRunning(onClone)
			t.ExpectFile(onClone, "/data/file", text)
			t.Write(onClone, "/data/file")
			t.AwaitRunning(onSource)
			t.ExpectFile(onSource, "/data/file", text)
		},
	}, {
		ID:      "volume-statefulset",
		Proves:  "Each pod of a StatefulSet finds its own data again when it is replaced.",
		Subject: driver,
		Holds:   holds{Claims: 2},
		Run: func(t *T) {
			const replicas = 2
			set := statefulSetOn(t, t.Class(), replicas)
			var pods [replicas]*corev1.Pod
			var texts [replicas]string
			t.Together(replicas, func(t *T, i int) {
				pods[i] = &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: set.Namespace, Name: fmt.Sprintf("%s-%d", set.Name, i)}}
				t.AwaitRunning(pods[i])
				texts[i] = t.Write(pods[i], "/data/file")
			})

			t.Together(replicas, func(t *T, i int) {
				t.Remove(pods[i])

				t.AwaitRunning(pods[i])
				t.ExpectFile(pods[i], "/data/file", texts[i])
			})
		},
	}}
}

// statefulSetOn makes a StatefulSet whose pods each mount a claim of the class.
func statefulSetOn(t *T, class string, replicas int32) *appsv1.StatefulSet {
	labelled := metav1.ObjectMeta{Labels: t.Labels()}
	claim := corev1.PersistentVolumeClaim{ObjectMeta: labelled, Spec: t.NewClaim(class).Spec}
	claim.Name = "data"
	pod := t.NewPod(fixtures.Restarting)
	pod.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: claim.Name, MountPath: fixtures.DataDir}}
	set := &appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Name: t.Name("set")}, Spec: appsv1.StatefulSetSpec{
		Replicas:             &replicas,
		ServiceName:          "none",
		PodManagementPolicy:  appsv1.ParallelPodManagement,
		Selector:             &metav1.LabelSelector{MatchLabels: t.Labels()},
		Template:             corev1.PodTemplateSpec{ObjectMeta: labelled, Spec: pod.Spec},
		VolumeClaimTemplates: []corev1.PersistentVolumeClaim{claim},
	}}
	t.Create(set)
	return set
}
