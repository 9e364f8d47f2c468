package proxy

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plimsoll/plimsoll/csiwire"
)

type findings []csiwire.Violation

func (f *findings) unless(ok bool, rule csiwire.Rule, format string, args ...any) {
	if !ok {
		*f = append(*f, csiwire.Violation{Rule: rule, Text: fmt.Sprintf(format, args...)})
	}
}

func (f *findings) required(set bool, field string) {
	f.unless(set, csiwire.RequiredFields, "its answer has no %s", field)
}

// within takes 0 for a size that the driver does not know.
func (f *findings) within(size int64, asked *csi.CapacityRange) {
	f.unless(size == 0 || size >= asked.GetRequiredBytes(), csiwire.Sizes, "it gave %d bytes where %d were required", size, asked.GetRequiredBytes())
	f.unless(asked.GetLimitBytes() == 0 || size <= asked.GetLimitBytes(), csiwire.Sizes, "it gave %d bytes where the limit was %d", size, asked.GetLimitBytes())
}

// violations lists what one answer breaks of the specification's MUSTs.
func violations(e *exchange) (f findings) {
	if e.err != nil {
		outcome := status.Convert(e.err)
		f.unless(outcome.Message() != "", csiwire.ErrorCodes, "its error has no message")
		f.unless(len(outcome.Proto().GetDetails()) == 0, csiwire.ErrorCodes, "its error has details, which must be empty")
		f.unless(!missesDeleted(e), csiwire.ErrorCodes, "it gave NotFound, where deleting what does not exist must succeed")
		return f
	}
	switch answer := e.response.(type) {
	case *csi.GetPluginInfoResponse:
		f.required(answer.GetName() != "", "name")
		f.required(answer.GetVendorVersion() != "", "vendor_version")
	case *csi.NodeGetInfoResponse:
		f.required(answer.GetNodeId() != "", "node_id")
	case *csi.CreateVolumeResponse:
		f.required(answer.GetVolume().GetVolumeId() != "", "volume_id")
		f.within(answer.GetVolume().GetCapacityBytes(), e.request.(*csi.CreateVolumeRequest).GetCapacityRange())
	case *csi.ControllerExpandVolumeResponse:
		f.required(answer.GetCapacityBytes() != 0, "capacity_bytes")
		f.within(answer.GetCapacityBytes(), e.request.(*csi.ControllerExpandVolumeRequest).GetCapacityRange())
	case *csi.NodeExpandVolumeResponse:
		f.within(answer.GetCapacityBytes(), e.request.(*csi.NodeExpandVolumeRequest).GetCapacityRange())
	case *csi.CreateSnapshotResponse:
		snapshot := answer.GetSnapshot()
		f.required(snapshot.GetSnapshotId() != "", "snapshot_id")
		f.required(snapshot.GetSourceVolumeId() != "", "source_volume_id")
		f.required(snapshot.GetCreationTime() != nil, "creation_time")
		f.unless(snapshot.GetSizeBytes() >= 0, csiwire.Sizes, "its size_bytes is negative")
	case *csi.GetCapacityResponse:
		f.unless(answer.GetAvailableCapacity() >= 0, csiwire.Sizes, "its available_capacity is negative")
	}
	return f
}

func missesDeleted(e *exchange) bool {
	return status.Code(e.err) == codes.NotFound && strings.HasPrefix(path.Base(e.method), "Delete")
}

// refusedRepeat judges the second sending of a call that has just succeeded. A driver may still be busy with the first, or the caller gone.
func refusedRepeat(e *exchange) (f findings) {
	excused := slices.Contains([]codes.Code{codes.OK, codes.Aborted, codes.Canceled, codes.DeadlineExceeded}, status.Code(e.err))
	f.unless(excused || missesDeleted(e), csiwire.Idempotency, "it succeeded, and then gave %s when it was repeated", status.Code(e.err))
	return f
}

// lastingPart is what a repeat of the call must answer alike, or "".
func lastingPart(e *exchange) string {
	if e.err != nil {
		return ""
	}
	switch answer := e.response.(type) {
	case *csi.CreateVolumeResponse:
		volume := answer.GetVolume()
		var places []string
		for _, topology := range volume.GetAccessibleTopology() {
			places = append(places, fmt.Sprint(topology.GetSegments()))
		}
		slices.Sort(places)
		return fmt.Sprintf("volume %s of %d bytes in %v", volume.GetVolumeId(), volume.GetCapacityBytes(), places)
	case *csi.CreateSnapshotResponse:
		return "snapshot " + answer.GetSnapshot().GetSnapshotId()
	}
	return ""
}
