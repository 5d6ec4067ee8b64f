//go:build deploy

package deploy

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// These are the parts of Kubernetes' objects that the checks read.

type metadata struct {
	Name   string
	Labels map[string]string
}

type selector struct {
	MatchLabels      map[string]string
	MatchExpressions []struct {
		Key    string
		Values []string
	}
}

func (s selector) matches(labels map[string]string) bool {
	for key, value := range s.MatchLabels {
		if labels[key] != value {
			return false
		}
	}
	for _, in := range s.MatchExpressions {
		if !slices.Contains(in.Values, labels[in.Key]) {
			return false
		}
	}
	return true
}

type workload struct {
	Metadata metadata
	Spec     struct {
		Replicas    int
		ServiceName string
		Template    struct {
			Metadata metadata
			Spec     jsontext.Value
		}
	}
}

func (n namespace) workloads() []workload {
	return append(list[workload](n, "apps/v1/statefulsets"), list[workload](n, "apps/v1/deployments")...)
}

func (w workload) role() string {
	return w.Spec.Template.Metadata.Labels["app.kubernetes.io/component"]
}

func (w workload) pod() (spec podSpec) {
	must(0, json.Unmarshal(w.Spec.Template.Spec, &spec, anyCase))
	return spec
}

type podSpec struct {
	Containers []containerSpec
	Volumes    []volume
}

type containerSpec struct {
	Command, Args []string
	Env           []struct {
		Name, Value string
		ValueFrom   struct {
			FieldRef, ResourceFieldRef object
			SecretKeyRef               *struct{ Name, Key string }
		}
	}
	Ports []struct {
		Name          string
		ContainerPort int
	}
	Resources                                   struct{ Limits struct{ Memory string } }
	VolumeMounts                                []struct{ Name, MountPath string }
	StartupProbe, LivenessProbe, ReadinessProbe probe
}

func (c containerSpec) port(name string) int {
	for _, port := range c.Ports {
		if port.Name == name {
			return port.ContainerPort
		}
	}
	panic("no port is named " + name)
}

type probe struct{ HTTPGet struct{ Path, Port string } }

type volume struct {
	Name      string
	ConfigMap *struct{ Name string }
	Secret    *secretSource
	Projected struct {
		Sources []struct{ Secret secretSource }
	}
}

type secretSource struct {
	Name, SecretName string
	Items            []struct{ Key, Path string }
}

type secretFile struct{ secret, key, path string }

func (v volume) secretFiles() (files []secretFile) {
	var sources []secretSource
	if v.Secret != nil {
		sources = append(sources, *v.Secret)
	}
	for _, source := range v.Projected.Sources {
		sources = append(sources, source.Secret)
	}
	for _, source := range sources {
		if len(source.Items) == 0 {
			panic("the volume " + v.Name + " takes a whole Secret, whatever else it holds")
		}
		for _, item := range source.Items {
			files = append(files, secretFile{source.Name + source.SecretName, item.Key, item.Path})
		}
	}
	return files
}

type service struct {
	Metadata metadata
	Spec     struct {
		Selector map[string]string
		Ports    []struct {
			Name       string
			TargetPort any
		}
	}
}

type ingress struct {
	Spec struct {
		Rules []struct {
			HTTP struct {
				Paths []struct {
					Path, PathType string
					Backend        struct{ Service backend }
				}
			}
		}
	}
}

type backend struct {
	Name string
	Port struct{ Name string }
}

type networkPolicy struct {
	Spec struct {
		PodSelector selector
		Ingress     []struct {
			Ports []struct{ Port int }
			From  []struct{ PodSelector selector }
		}
	}
}

// admits knows only of pods in the policy's own namespace.
func (p networkPolicy) admits(labels map[string]string, port int) bool {
	for _, rule := range p.Spec.Ingress {
		from, to := len(rule.From) == 0, len(rule.Ports) == 0
		for _, peer := range rule.From {
			from = from || peer.PodSelector.matches(labels)
		}
		for _, open := range rule.Ports {
			to = to || open.Port == port
		}
		if from && to {
			return true
		}
	}
	return false
}
