package answer

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"syscall"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/budget"
	"github.com/wickgate/wickgate/internal/egress"
	"github.com/wickgate/wickgate/services/worker/internal/call"
)

const maxSnippet = 2000

// Accept reads a 2xx response into a result. Any other is an error with its status and a snippet.
func Accept(ctx context.Context, c *call.Call, resp *http.Response) (*pb.Result, error) {
	body, err := Read(ctx, c.Room, resp)
	result := Result(c, resp.Header.Get("Content-Type"), body)
	result.HttpStatus = int32(resp.StatusCode)
	switch {
	case resp.StatusCode/100 != 2:
		err = rejection(c, resp, result)
	case err == nil:
		return result, nil
	case !errors.Is(err, ErrTooLarge):
		err = fmt.Errorf("the upstream accepted the request (%s), but its answer could not be read to the end: %w", status(resp), cause(ctx, err))
	case !c.Operation.IsRead():
		err = fmt.Errorf("the upstream accepted the request (%s), but %w", status(resp), err)
	}
	return nil, &call.Failure{Err: err, HTTPStatus: resp.StatusCode}
}

func status(resp *http.Response) string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", resp.StatusCode, http.StatusText(resp.StatusCode)))
}

func rejection(c *call.Call, resp *http.Response, read *pb.Result) error {
	message := "the upstream answered " + status(resp)
	if location := resp.Header.Get("Location"); location != "" && resp.StatusCode/100 == 3 {
		message += fmt.Sprintf(" to %s; a write is never sent twice, so save that address if it is the right one", c.Excerpt(location, maxSnippet))
	}
	if egress.LeftOrigin(resp.Request) {
		message += fmt.Sprintf(" after a redirect to %s, which credentials don't follow; save that address if it is the right one", egress.Origin(resp.Request.URL))
	}
	if wait := resp.Header.Get("Retry-After"); wait != "" {
		message += " (Retry-After: " + c.Excerpt(wait, maxSnippet) + ")"
	}
	if read.Kind == pb.BodyKind_BODY_KIND_BINARY {
		message += fmt.Sprintf(", with %d bytes of binary data", len(read.Body))
	} else if text := strings.TrimSpace(string(read.Body)); text != "" {
		message += ": " + c.Excerpt(text, maxSnippet)
	}
	return errors.New(message)
}

// Explain words the error of a request to target that got no response: its
// cause and its fix. It leaves out the path and query, where secrets may be.
func Explain(ctx context.Context, target *url.URL, err error) error {
	if inner, ok := errors.AsType[*url.Error](err); ok {
		err = inner.Err
	}
	if refused, ok := errors.AsType[*egress.RefusedError](err); ok {
		return refused
	}
	explained := fmt.Errorf("no answer from %s: %w", target.Host, cause(ctx, err))
	if errors.Is(err, egress.ErrUnknownOutcome) && !errors.Is(explained, egress.ErrUnknownOutcome) && !isCertificateAlert(err) {
		return fmt.Errorf("%w: %w", egress.ErrUnknownOutcome, explained)
	}
	return explained
}

func cause(ctx context.Context, err error) error {
	op, _ := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return errors.New("the call was cancelled")
	case errors.Is(err, budget.ErrFull):
		return fmt.Errorf("its time ran out while %w", err)
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case op != nil && op.Op == "proxyconnect":
		return fmt.Errorf("the proxy can't be reached (%w); check the worker's HTTP_PROXY and HTTPS_PROXY", op.Err)
	case is[*net.DNSError](err):
		return fmt.Errorf("its name does not resolve (%w); check the instance's URL and the worker's DNS", err)
	case errors.Is(err, syscall.ECONNREFUSED):
		return errors.New("connection refused; check that the upstream is running, and the host and port in the instance's URL")
	case op != nil && op.Op == "dial":
		return fmt.Errorf("it can't be reached (%w); check the instance's URL, and any firewall between it and the worker", op.Err)
	case is[x509.UnknownAuthorityError](err):
		return fmt.Errorf("%w; add that CA to the instance's TLS settings", err)
	case is[*tls.CertificateVerificationError](err):
		return fmt.Errorf("%w; check the host in the instance's URL, or renew the certificate", err)
	case isCertificateAlert(err):
		return fmt.Errorf("it refused the connection (%w); check the client certificate in the instance's TLS settings", op.Err)
	case errors.Is(err, http.ErrSchemeMismatch), is[tls.RecordHeaderError](err):
		return errors.New("it does not speak TLS on that port; use http:// or the right port in the instance's URL")
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE):
		return errors.New("it closed the connection; look in the upstream's log for the reason")
	}
	return err
}

// isCertificateAlert reports a refused handshake, which TLS 1.3 tells only after the request is written.
func isCertificateAlert(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && op.Op == "remote error" && strings.Contains(op.Err.Error(), "certificate")
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
