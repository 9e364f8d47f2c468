package suites

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/plimsoll/plimsoll/csiwire"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/csi"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/snapshots"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
)

func csiChecks() []Check {
	return alone(csi.SanityTime,
		sanityCheck("controller", "the identity and group controller services, and of creating, listing, attaching and deleting volumes", `^(Identity|Controller|GroupController)`),
		sanityCheck("node", "the node service", `^Node`),
		sanityCheck("snapshots", "snapshots", `^\w+Snapshots? `),
		sanityCheck("changes", "the controller's expanding and modifying of volumes", `^(Expand|Modify)Volume`),
		ruleCheck(csiwire.Idempotency, "A call that succeeded succeeds again when it is repeated, and gives the same volume, topology or snapshot."),
		ruleCheck(csiwire.ErrorCodes, "Deleting what is already gone succeeds, and each error has a message and no details."),
		ruleCheck(csiwire.RequiredFields, "Each answer has the fields that CSI requires."),
		ruleCheck(csiwire.Sizes, "Each size in an answer is within the range that was asked for."),
		replyCheck("csi-lost-replies", csiwire.Lose, "When the first reply to each call is lost, every operation still finishes, and each claim gets one volume."),
		replyCheck("csi-late-replies", csiwire.Delay, "When each reply is late and its call is sent again meanwhile, every operation still finishes, and each claim gets one volume."),
	)
}

// sanityCheck reports the tests of csi-sanity whose group matches. One run of it serves all such checks.
func sanityCheck(id, subject, groups string) Check {
	inGroup := regexp.MustCompile(groups)
	return Check{
		ID:            "csi-sanity-" + id,
		Description:   "The driver passes csi-sanity's tests of " + subject + ".",
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			specs := slices.DeleteFunc(slices.Clone(fixtures.Shared(t, "csi-sanity", csi.RunSanity)), func(s csiwire.SanitySpec) bool { return !inGroup.MatchString(s.Group) })
			var failures []string
			for _, spec := range specs {
				if spec.Failure != "" {
					failures = append(failures, spec.Name+": "+spec.Failure)
				}
			}
			if len(specs) == 0 {
				t.Unsupportedf("the driver offers none of these calls")
			}
			t.Attach("Failed tests of csi-sanity", func(*T) string { return strings.Join(failures, "\n\n") })
			if len(failures) > 0 {
				t.Failf(fmt.Sprintf("%d tests of csi-sanity to pass", len(specs)), "%d fail, the first being %.500s", len(failures), failures[0])
			}
			t.Notef("%d tests passed.", len(specs))
		},
	}
}

// A tour has a filesystem, its clone and its restore, and a raw block volume. The first grows by a unit, and its restore is as large.
var tourBudget = budget{Claims: 4, Units: 6}

// ruleCheck holds the calls of one tour, each of them repeated, to a rule. That tour serves all such checks.
func ruleCheck(rule csiwire.Rule, description string) Check {
	var owns fixtures.Operation
	if rule == csiwire.Idempotency {
		owns = fixtures.Repeating
	}
	return Check{
		ID: "csi-" + string(rule), Description: description, Owns: owns, OptionalFeatures: rawBlockToo, StorageBudget: tourBudget,
		Run: func(t *T) {
			calls := fixtures.Shared(t, "csi-repeats", func(t *T) []csiwire.Call { return tour(t, csiwire.Repeat) })

			t.Attach(csi.EvidenceTitle, func(*T) string { return csi.Describe(calls) })
			csi.ExpectKept(t, calls, rule)
		},
	}
}

func replyCheck(id string, mode csiwire.Mode, description string) Check {
	return Check{
		ID: id, Description: description, OptionalFeatures: rawBlockToo, StorageBudget: tourBudget,
		Run: func(t *T) {
			expectNoNewVolumes := watchBackend(t)

			calls := tour(t, mode)

			csi.ExpectKept(t, calls, csiwire.Idempotency)
			expectNoNewVolumes()
		},
	}
}

// tour takes volumes through each operation that the driver has, with the proxy in a mode, and returns the calls.
func tour(t *T, mode csiwire.Mode) []csiwire.Call {
	proxy, class := csi.Interpose(t, mode), storageclass.Create(t, storageclass.Delete, storageclass.AllowExpansion)
	t.Involving(fixtures.Repeating).Together(2, func(t *T, i int) {
		if i == 0 {
			tourFilesystem(t, class)
		} else if t = t.WithPattern(fixtures.Block); usesRawBlock(t) {
			pod := podOn(t, pvc.CreateBound(t, class))
			files.Put(t, pod).Expect(t, pod)
		}
	})
	t.DeleteObjects()
	calls := proxy.Calls(t)
	for _, method := range []string{"CreateVolume", "NodePublishVolume"} {
		if !slices.ContainsFunc(calls, func(c csiwire.Call) bool { return c.Method == method }) {
			t.Unsupportedf("%s went round the proxy, as it does from a caller that keeps its connection and has no --csi-address", method)
		}
	}
	return calls
}

func tourFilesystem(t *T, class string) {
	claim := pvc.CreateBound(t, class)
	pod := podOn(t, claim)
	data := files.Put(t, pod)
	// A publish that was done twice shows only once it is undone.
	release(t, pod, claim)
	if t.Has(feature.Clone) {
		data.Expect(t, podOn(t, pvc.CreateBound(t, class, pvc.CloneOf(claim))))
	}
	pod = podOn(t, claim)
	if canExpand(t, pod) {
		pod = expand(t, claim, pod)
	}
	data.Expect(t, pod)
	if t.Has(feature.Snapshots) {
		data.Expect(t, podOn(t, pvc.CreateBound(t, class, pvc.WithSize(*claim.Status.Capacity.Storage()), pvc.RestoreOf(snapshots.CreateReady(t, claim)))))
	}
}
