// Package proxy stands between a CSI driver and its callers. It records each call, holds the answer
// to the specification, and repeats, loses or delays replies.
package proxy

import (
	"context"
	"path"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/plimsoll/plimsoll/csiwire"
)

// lateBy is how long csiwire.Delay holds a reply.
const lateBy = 500 * time.Millisecond

type proxy struct {
	driver grpc.ClientConnInterface
	mode   csiwire.Mode
	record func(csiwire.Call)
	// lost has the calls whose first reply is gone, and answers the first answer to each call that must always get the same.
	lost, answers sync.Map
}

// New returns a server that passes every unary call on to the driver. Record is called from several goroutines.
func New(driver grpc.ClientConnInterface, mode csiwire.Mode, record func(csiwire.Call)) *grpc.Server {
	return grpc.NewServer(grpc.UnknownServiceHandler((&proxy{driver: driver, mode: mode, record: record}).serve))
}

// exchange is a request, and the driver's answer to it.
type exchange struct {
	method            string
	request, response proto.Message
	err               error
	call              csiwire.Call
}

func (p *proxy) serve(_ any, stream grpc.ServerStream) error {
	method, _ := grpc.MethodFromServerStream(stream)
	request, _ := messagesOf(method)
	if err := stream.RecvMsg(request); err != nil {
		return err
	}
	headers, _ := metadata.FromIncomingContext(stream.Context())
	answer := p.disturb(metadata.NewOutgoingContext(stream.Context(), headers), method, request)
	if answer.err != nil {
		return answer.err
	}
	return stream.SendMsg(answer.response)
}

// disturb returns what the caller is to hear.
func (p *proxy) disturb(ctx context.Context, method string, request proto.Message) *exchange {
	send := func() *exchange { return p.send(ctx, method, request) }
	if !changes(method) || p.mode == csiwire.Pass {
		return p.finish(send(), "")
	}
	if p.mode == csiwire.Delay {
		twins := make(chan *exchange)
		go func() { twins <- p.finish(send(), "sent again while under way") }()
		first, twin := p.finish(send(), "delayed"), <-twins
		time.Sleep(lateBy)
		if first.err != nil { // The driver may turn away either of the two.
			return twin
		}
		return first
	}
	first := send()
	if first.err != nil {
		return p.finish(first, "")
	}
	if p.mode == csiwire.Repeat {
		p.finish(first, "")
		again := send()
		again.call.Violations = append(again.call.Violations, refusedRepeat(again)...)
		p.finish(again, "repeated")
		return first
	}
	if _, lostBefore := p.lost.LoadOrStore(keyOf(method, request), true); lostBefore {
		return p.finish(first, "")
	}
	p.finish(first, "reply lost")
	return &exchange{err: status.Error(codes.DeadlineExceeded, "Plimsoll's proxy lost the reply")}
}

func (p *proxy) send(ctx context.Context, method string, request proto.Message) *exchange {
	e := &exchange{method: method, request: request}
	_, e.response = messagesOf(method)
	e.call.Started = time.Now()
	e.err = p.driver.Invoke(ctx, method, request, e.response)
	e.call.Duration = time.Since(e.call.Started)
	return e
}

// finish judges an exchange, and records it.
func (p *proxy) finish(e *exchange, injected string) *exchange {
	call, outcome := e.call, status.Convert(e.err)
	call.Method, call.Subject, call.Injected = path.Base(e.method), subjectOf(e.request), injected
	call.Code, call.Message = outcome.Code().String(), withoutSecrets(outcome.Message(), e.request)
	call.Violations = append(call.Violations, violations(e)...)
	if now := lastingPart(e); now != "" {
		if first, known := p.answers.LoadOrStore(keyOf(e.method, e.request), now); known && first != now {
			call.Violations = append(call.Violations, csiwire.Violation{Rule: csiwire.Idempotency, Text: "it answered " + first.(string) + ", and then " + now})
		}
	}
	p.record(call)
	return e
}

// messagesOf returns an empty request and response. For a method that is not CSI's they are ones that keep any fields as they come.
func messagesOf(method string) (request, response proto.Message) {
	found, _ := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(strings.ReplaceAll(strings.TrimPrefix(method, "/"), "/", ".")))
	described, ok := found.(protoreflect.MethodDescriptor)
	if !ok {
		return &emptypb.Empty{}, &emptypb.Empty{}
	}
	empty := func(message protoreflect.MessageDescriptor) proto.Message {
		kind, _ := protoregistry.GlobalTypes.FindMessageByName(message.FullName()) // The file that has the method registered it.
		return kind.New().Interface()
	}
	return empty(described.Input()), empty(described.Output())
}
