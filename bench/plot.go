package main

import (
	"html/template"
	"os"
)

// A comparison is one figure of Wickgate's beside the peer's.
type comparison struct {
	Name, Unit, Format string
	Ours, Theirs       float64
}

// Each pair of bars has its own scale, on which the longer is 400 wide.
var plotTemplate = template.Must(template.New("").Funcs(template.FuncMap{
	"top":   func(row int) int { return 44 + row*66 },
	"width": func(c comparison, figure float64) int { return int(400 * figure / max(c.Ours, c.Theirs)) },
}).Parse(`<svg xmlns="http://www.w3.org/2000/svg" width="640" height="{{top (len .)}}" font-family="sans-serif" font-size="13" role="img">
<title>Wickgate beside MCP Toolbox</title>
<rect width="100%" height="100%" fill="#fff"/>
<path d="M16 14h12v12H16z" fill="#d9480f"/><text x="34" y="25">Wickgate, with auth and audit</text>
<path d="M260 14h12v12h-12z" fill="#868e96"/><text x="278" y="25">MCP Toolbox, with neither</text>
{{- range $row, $c := .}}
<g transform="translate(16 {{top $row}})">
<text y="12" font-weight="bold">{{.Name}}</text>
<rect y="19" width="{{width $c .Ours}}" height="16" fill="#d9480f"/><text x="{{width $c .Ours}}" dx="6" y="32">{{printf .Format .Ours}} {{.Unit}}</text>
<rect y="37" width="{{width $c .Theirs}}" height="16" fill="#868e96"/><text x="{{width $c .Theirs}}" dx="6" y="50">{{printf .Format .Theirs}}</text>
</g>
{{- end}}
</svg>
`))

// besidePeer prints the ratio of a comparison, and keeps it for the plot.
func (b *bench) besidePeer(goal string, c comparison) {
	c.print(goal)
	b.comparisons = append(b.comparisons, c)
}

func (c comparison) print(goal string) {
	result(c.Name, goal, "%.2fx ("+c.Format+" %s against "+c.Format+")", c.Ours/c.Theirs, c.Ours, c.Unit, c.Theirs)
}

func (b *bench) writePlot() error {
	file, err := os.Create(b.plot)
	if err != nil {
		return err
	}
	defer file.Close()
	return plotTemplate.Execute(file, b.comparisons)
}
