//go:build linux

package lvm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/plimsoll/plimsoll/driver/command"
)

// The filter stands in for --devices, which crashes the shell. Each command then ends with one JSON report.
const shellConfiguration = `devices { global_filter=[%s "r|.*|"] }
log { report_command_log=1 command_log_selection="all" command_log_cols="log_type,log_object_type,log_message" }
report { output_format="json" }
`

// shellLife is the number of commands that one process runs, which bounds what LVM leaks.
const shellLife = 1000

// The shell has quoting of its own, and takes fewer than 64 words.
const maxWords = 60

var plainWord = regexp.MustCompile(`^[\w+=:./-]+$`)

// fitsLine reports whether the shell would split the words' line back into those words.
func fitsLine(words []string) bool {
	return len(words) <= maxWords && !slices.ContainsFunc(words, func(w string) bool { return !plainWord.MatchString(w) })
}

// shell runs one group's commands in a process that stays. Starting lvm takes three times as long as lvcreate's work.
type shell struct {
	client  *Client
	devices []string

	mu      sync.Mutex
	process *shellProcess
}

func (s *shell) run(ctx context.Context, words []string) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	line := strings.Join(words, " ")
	// A process that was killed while it idled has not seen the line.
	if s.process != nil && s.process.send(line) != nil {
		_ = s.end()
	}
	if s.process == nil {
		if s.process, err = s.start(ctx); err != nil {
			return err
		}
		err = s.process.send(line)
	}
	if err == nil {
		err = s.process.outcome()
	}
	if err != nil { // Nothing that a failure left in its caches reaches the next command.
		return fmt.Errorf("lvm %s: %w", line, errors.Join(err, s.end()))
	}
	if s.process.lines >= shellLife {
		_ = s.end() // The command is committed all the same.
	}
	return nil
}

// stop ends the process, if there is one. The next command starts another.
func (s *shell) stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.end() // It is idle, so how it ends says nothing of any command.
}

func (s *shell) end() error {
	p := s.process
	if s.process = nil; p == nil {
		return nil
	}
	_ = p.input.Close() // Wait reports what matters.
	err := p.cmd.Wait()
	if err != nil {
		err = fmt.Errorf("%w: %.2000s", err, p.stderr.String())
	}
	return errors.Join(err, p.reports.Close())
}

func (s *shell) start(ctx context.Context) (*shellProcess, error) {
	var accepted strings.Builder
	for _, d := range s.devices {
		fmt.Fprintf(&accepted, `"a|/%s$|", `, filepath.Base(d))
	}
	dir := filepath.Join(s.client.dir, "shell-"+filepath.Base(s.devices[0]))
	if err := errors.Join(s.client.configure(dir),
		os.WriteFile(filepath.Join(dir, "lvmlocal.conf"), fmt.Appendf(nil, shellConfiguration, &accepted), 0o600)); err != nil {
		return nil, err
	}
	reports, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = writer.Close() }()
	// With no home that it can write to, it saves no history.
	env := append(environment(dir), "LVM_REPORT_FD=3", "HOME="+os.DevNull)
	p := &shellProcess{cmd: command.New(ctx, env, "lvm"), reports: reports, decoder: json.NewDecoder(reports)}
	p.cmd.ExtraFiles, p.cmd.Stderr = []*os.File{writer}, &p.stderr
	if p.input, err = p.cmd.StdinPipe(); err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, reports.Close())
	}
	return p, nil
}

type shellProcess struct {
	cmd     *exec.Cmd
	input   io.WriteCloser
	reports *os.File
	decoder *json.Decoder
	stderr  strings.Builder
	lines   int
}

func (p *shellProcess) send(line string) error {
	p.lines++
	_, err := io.WriteString(p.input, line+"\n")
	return err
}

type logEntry struct {
	Type    string `json:"log_type"`
	Object  string `json:"log_object_type"`
	Message string `json:"log_message"`
}

// outcome waits for the report of the line that was sent.
func (p *shellProcess) outcome() error {
	var report struct {
		Log []logEntry `json:"log"`
	}
	if err := p.decoder.Decode(&report); err != nil {
		return fmt.Errorf("no report: %w", err)
	}
	if slices.Contains(report.Log, logEntry{"status", "cmd", "success"}) {
		return nil
	}
	said := []string{"failed."}
	for _, entry := range report.Log {
		if entry.Type == "error" || entry.Type == "warn" {
			said = append(said, entry.Message)
		}
	}
	return errors.New(strings.Join(said, " "))
}
