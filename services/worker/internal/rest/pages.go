package rest

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/budget"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/internal/egress"
	"github.com/wickgate/wickgate/internal/recipe"
	"github.com/wickgate/wickgate/internal/sdk/module"
	"github.com/wickgate/wickgate/internal/selector"
	"github.com/wickgate/wickgate/services/worker/internal/answer"
	"github.com/wickgate/wickgate/services/worker/internal/call"
)

type pagePaths struct {
	items, next *selector.Selector
	// proven is set once a next page was found, which shows that the settings fit the API.
	proven atomic.Bool
}

func compilePaths(p *definition.Pagination) (paths *pagePaths, err error) {
	paths = new(pagePaths)
	if paths.items, err = selector.Compile(cmp.Or(p.Items, "@")); err == nil && p.Next != "" {
		paths.next, err = selector.Compile(p.Next)
	}
	return paths, err
}

// A pager gathers the items of one call's pages.
type pager struct {
	*definition.Pagination
	paths *pagePaths
	call  *call.Call

	request *recipe.Rendered // of the page to fetch
	number  int              // of that page, in the page style
	visited map[string]bool
	count   int    // of pages taken
	items   []byte // an array without its closing bracket
	last    []byte // the items of the page before
}

// followPages returns the items of all pages as one array, with a notice if it had to stop early.
func followPages(ctx context.Context, c *call.Call) (*pb.Result, error) {
	p, err := newPager(c)
	if err != nil {
		return nil, err
	}
	for {
		// The items so far, the page before and the page to come.
		if len(p.items) > budget.Small {
			if err := c.Room.Need(ctx, 3*answer.MaxSize); err != nil {
				return nil, fmt.Errorf("page %d: %w", p.count+1, err)
			}
		}
		got, err := fetch(ctx, c, p.request)
		switch {
		case p.count > 0 && p.Style == definition.PageByNumber && got.status == http.StatusNotFound:
			return p.result(""), nil // how some APIs say that the last page has passed
		case err != nil && p.count > 0:
			return nil, fmt.Errorf("page %d: %w", p.count+1, err)
		case err != nil:
			return nil, err
		}
		items, err := p.itemsOf(got.result)
		if err != nil && p.count == 0 {
			got.result.Notice = fmt.Sprintf("This is the first page as it came, and more may remain: %v.", err)
			return got.result, nil
		} else if err != nil {
			return nil, fmt.Errorf("page %d: %w", p.count+1, err)
		}
		if result, err := p.take(items, got); result != nil || err != nil {
			return result, err
		}
	}
}

func newPager(c *call.Call) (p *pager, err error) {
	p = &pager{Pagination: c.Operation.Paginate, call: c, items: []byte("["), visited: map[string]bool{}}
	if p.paths, err = catalog.Derive(&c.Operation.Memo, func() (*pagePaths, error) { return compilePaths(p.Pagination) }); err != nil {
		return nil, err
	}
	if p.Style == definition.PageByNumber {
		if p.number, err = strconv.Atoi(cmp.Or(module.Text(c.Inputs[p.Input]), p.field().Default, "1")); err != nil {
			return nil, fmt.Errorf("the input %s must be a whole number", p.Input)
		}
		p.setInput(strconv.Itoa(p.number))
	}
	p.request, err = render(c)
	return p, err
}

func (p *pager) field() *definition.Field {
	inputs := p.call.Operation.Inputs
	return &inputs[slices.IndexFunc(inputs, func(f definition.Field) bool { return f.Key == p.Input })]
}

// setInput gives the paging input a value, in the input's own type.
func (p *pager) setInput(text string) {
	value := jsontext.Value(text)
	if t := p.call.Connector.Type(p.field()); t == recipe.TypeString || !value.IsValid() {
		value, _ = jsontext.AppendQuote(nil, text) // the page was valid UTF-8
	}
	p.call.Inputs[p.Input] = value
}

// itemsOf returns what stands between the brackets of a page's masked array.
func (p *pager) itemsOf(page *pb.Result) ([]byte, error) {
	if len(page.Body) == 0 {
		return nil, nil
	}
	masked, err := p.call.MaskBody(page.Body)
	if err != nil {
		return nil, err
	}
	items, err := p.paths.items.Select(masked)
	switch {
	case err != nil:
		return nil, err
	case items.Kind() == 'n' && p.count > 0:
		return nil, nil
	case items.Kind() != '[':
		return nil, fmt.Errorf("the operation's paginate.items (%s) is not an array in this answer", cmp.Or(p.Items, "the whole answer"))
	}
	return bytes.TrimSpace(items[1 : len(items)-1]), nil
}

// take adds a page's items and readies the next request. It returns a result once there is none.
func (p *pager) take(items []byte, got reply) (*pb.Result, error) {
	switch {
	case p.Style == definition.PageByNumber && len(items) == 0:
		return p.result(""), nil
	case len(items) > 0 && bytes.Equal(items, p.last):
		return p.result("the upstream sent the same page again, so more may remain"), nil
	case p.count > 0 && len(p.items)+len(items)+len(",]") > answer.MaxSize:
		return p.result("the next would pass the 4 MB limit. " + p.howToGoOn()), nil
	}
	if len(items) > 0 && len(p.items) > 1 {
		p.items = append(p.items, ',')
	}
	p.items, p.last, p.count = append(p.items, items...), items, p.count+1
	p.call.Progress(float64(p.count), 0, fmt.Sprintf("fetched page %d", p.count))

	next, absent, err := p.pointer(got)
	if err != nil {
		return nil, fmt.Errorf("page %d: paginate.next: %w", p.count, err)
	} else if next == "" {
		return p.result(p.doubt(absent)), nil
	}
	p.paths.proven.Store(true)
	if stop, err := p.advance(next, got); err != nil {
		return nil, fmt.Errorf("page %d: %w", p.count+1, err)
	} else if stop != "" {
		return p.result(stop), nil
	}
	if p.count >= cmp.Or(p.MaxPages, definition.DefaultMaxPages) {
		return p.result("that is the operation's limit. " + p.howToGoOn()), nil
	}
	return nil, nil
}

// pointer returns the next page's URL, cursor or number, or "" after the last page.
// It is absent if the page says nothing either way.
func (p *pager) pointer(got reply) (next string, absent bool, err error) {
	switch {
	case p.paths.next != nil && len(got.result.Body) > 0:
		// It goes back upstream, so it is read before masking.
		value, missed, err := p.paths.next.Find(got.result.Body)
		if next = module.Text(value); err != nil || value.Kind() == 'f' || next == "" {
			return "", missed, err
		}
	case p.Style == definition.PageByLink:
		next, absent = nextLink(got.header["Link"]), got.header.Get("Link") == ""
	}
	if p.Style == definition.PageByNumber {
		p.number++
		next = strconv.Itoa(p.number)
	}
	return next, absent, nil
}

// doubt says why the last page may not be the last. Many APIs leave the pointer
// out of that page, which looks just like a setting that points nowhere.
func (p *pager) doubt(absent bool) string {
	if !absent || p.paths.proven.Load() {
		return ""
	}
	lack := "no Link header"
	if p.Next != "" {
		lack = fmt.Sprintf("nothing at paginate.next (%s)", p.Next)
	}
	return "it has " + lack + ". Either it is the only page, or the operation's paginate is wrong and more remain"
}

// advance makes the request for the page at next, or says why that page is not fetched.
func (p *pager) advance(next string, got reply) (stop string, err error) {
	if p.visited[next] {
		return "the upstream pointed back to a page already fetched, so more may remain", nil
	}
	p.visited[next] = true
	if p.Style != definition.PageByLink {
		p.setInput(next)
		p.request, err = render(p.call)
		return "", err
	}
	target, err := got.from.Parse(next)
	if err != nil {
		return "more remain, but the link to the next is not a URL", nil
	}
	if !egress.SameOrigin(target, p.request.URL) {
		return fmt.Sprintf("more remain, but the next is on another origin, %s, where credentials don't go", egress.Origin(target)), nil
	}
	request := *p.request
	request.URL, target.User = target, nil
	p.request = &request
	return "", nil
}

func (p *pager) howToGoOn() string {
	if p.Style == definition.PageByLink {
		return "More remain, from " + p.request.URL.RequestURI()
	}
	remain := "remain"
	if p.paths.next == nil {
		remain = "may remain"
	}
	return fmt.Sprintf("More %s: call again with %s set to %s", remain, p.Input, p.call.Inputs[p.Input])
}

func (p *pager) result(stop string) *pb.Result {
	result := &pb.Result{HttpStatus: http.StatusOK, MediaType: "application/json", Body: append(p.items, ']')}
	if stop != "" {
		result.Notice = fmt.Sprintf("Stopped after page %d: %s", p.count, stop)
	}
	return result
}
