// Package answer reads an upstream's HTTP response, whole or not at all, and
// explains why there was none.
package answer

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"github.com/wickgate/wickgate/internal/budget"
)

// MaxSize is the largest answer, in decoded bytes.
const MaxSize = 4 << 20

// ErrTooLarge is the error of an answer over MaxSize.
var ErrTooLarge = errors.New("the answer is larger than the 4 MB limit, so it was refused and not cut; ask for less, such as a smaller page or fewer fields")

const maxEncodings = 3

// Read returns the decoded body and closes it. With an error, it also returns what it had read.
func Read(ctx context.Context, room *budget.Hold, resp *http.Response) ([]byte, error) {
	defer resp.Body.Close()
	if resp.Body == http.NoBody || resp.Request.Method == http.MethodHead {
		return nil, nil
	}
	encodings := resp.Header["Content-Encoding"]
	if len(encodings) == 0 {
		return readAll(ctx, room, resp.Body, resp.ContentLength)
	}
	// net/http decodes only the gzip that it asked for, not what a recipe's own Accept-Encoding brings.
	names := strings.Split(strings.ToLower(strings.Join(encodings, ",")), ",")
	if len(names) > maxEncodings {
		return nil, fmt.Errorf("the answer is encoded more than %d times", maxEncodings)
	}
	body := resp.Body
	for _, name := range slices.Backward(names) {
		// These two fill a window of megabytes before they yield a byte.
		if name = strings.TrimSpace(name); name == "br" || name == "zstd" {
			if err := room.Need(ctx, MaxSize); err != nil {
				return nil, err
			}
		}
		decoded, err := decode(name, bufio.NewReader(body))
		if err != nil {
			return nil, fmt.Errorf("decode the answer's Content-Encoding %q: %w", name, err)
		}
		defer decoded.Close()
		body = decoded
	}
	return readAll(ctx, room, body, -1)
}

func decode(name string, body *bufio.Reader) (io.ReadCloser, error) {
	head, _ := body.Peek(2) // a failure shows again at the first read
	if len(head) == 0 {
		return io.NopCloser(body), nil
	}
	switch name {
	case "", "identity", "none", "utf-8": // the last two are servers' common slips
		return io.NopCloser(body), nil
	case "gzip", "x-gzip":
		return gzip.NewReader(body)
	case "br":
		return io.NopCloser(brotli.NewReader(body)), nil
	case "deflate": // with the zlib header that the standard asks for, or bare
		if len(head) == 2 && head[0]&0x0f == 8 && (int(head[0])<<8|int(head[1]))%31 == 0 {
			return zlib.NewReader(body)
		}
		return flate.NewReader(body), nil
	case "zstd":
		decoder, err := zstd.NewReader(body, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(8<<20))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}
	return nil, errors.New("only gzip, deflate, br and zstd are known; change the operation's Accept-Encoding header")
}

// readAll reads into one buffer of the right size when the length is known.
func readAll(ctx context.Context, room *budget.Hold, body io.ReadCloser, length int64) ([]byte, error) {
	if length >= 0 && length <= MaxSize {
		if err := room.Need(ctx, int(length)); err != nil {
			return nil, err
		}
		data := make([]byte, length)
		n, err := io.ReadFull(body, data)
		return data[:n], err
	}
	data, err := io.ReadAll(io.LimitReader(room.Meter(ctx, body, MaxSize), MaxSize+1))
	if len(data) > MaxSize {
		return data, ErrTooLarge
	}
	return data, err
}
