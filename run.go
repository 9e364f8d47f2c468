package plimsoll

import (
	"context"

	"github.com/plimsoll/plimsoll/driverfile"
	"github.com/plimsoll/plimsoll/reports"
)

// Run does the job, and writes the reports however it ends. It returns an error
// only if there are no reports: the results hold any other, and give the exit code.
func Run(ctx context.Context, o Options) (*reports.Results, error) {
	j, err := newJob(o)
	if err != nil {
		return nil, err
	}
	defer j.close()
	return j.run(ctx)
}

func (j *job) run(ctx context.Context) (*reports.Results, error) {
	return j.record(ctx, func(s *session, recorder *recorder) error {
		r := s.runner(recorder.add)
		r.Required, r.Thresholds, r.Wrap, r.KnownFailures = j.required, j.thresholds, j.Wrap, map[string]driverfile.ExpectedFailure{}
		for _, known := range j.driver.file().ExpectedFailures {
			r.KnownFailures[known.ID] = known
		}
		defer recorder.setCapabilities(s.Cluster, j.items(s.limits))
		return r.RunAll(ctx, j.selected(s.limits))
	})
}

// record does work on the job's cluster once that is ready for checks, and writes the reports however it ends.
func (j *job) record(ctx context.Context, work func(*session, *recorder) error) (*reports.Results, error) {
	recorder, err := startRecorder(j)
	if err != nil {
		return nil, err
	}
	return recorder.finish(ctx, j.withCluster(ctx, func(s *session) error {
		if err := s.preflight(ctx, j.selected(s.limits)); err != nil {
			return err
		}
		recorder.describe(s)
		return work(s, recorder)
	}))
}
