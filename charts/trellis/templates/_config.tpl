{{/* Takes (list $ path kind). Gives the objects of that kind in a file of config/, as a JSON list,
     with the release's name and labels. */}}
{{- define "trellis.objects" -}}
{{- $root := index . 0 -}}
{{- $path := printf "config/%s" (index . 1) -}}
{{- $kind := index . 2 -}}
{{- $objects := list -}}
{{- range regexSplit "(?m)^---\\s*$" ($root.Files.Get $path) -1 -}}
  {{- $object := fromYaml . -}}
  {{- if eq ($object.kind | default "") $kind -}}
    {{- $_ := set $object.metadata "name" (regexReplaceAllLiteral "^trellis" $object.metadata.name (include "trellis.name" $root)) -}}
    {{- $_ = set $object.metadata "labels" (include "trellis.labels" $root | fromYaml) -}}
    {{- $objects = append $objects $object -}}
  {{- end -}}
{{- end -}}
{{- if not $objects -}}
  {{- fail (printf "%s holds no %s. The chart's config folder is incomplete." $path $kind) -}}
{{- end -}}
{{- toJson $objects -}}
{{- end }}

{{/* Takes (list $ path policy). Gives the binding in a file of config/, for that policy, as a document. */}}
{{- define "trellis.binding" -}}
{{- $binding := include "trellis.objects" (list (index . 0) (index . 1) "ValidatingAdmissionPolicyBinding") | fromJsonArray | first -}}
{{- $_ := set $binding.spec "policyName" (index . 2).metadata.name -}}
---
{{ toYaml $binding }}
{{- end }}

{{/* The entries of .Values.files that are in use, as a JSON list. They are mounted where Kyma
     Infrastructure Manager has them, so that its ConfigMaps work as they are. */}}
{{- define "trellis.files" -}}
{{- $places := dict
  "auditTenants" (dict "folder" "/gardener/tenant" "key" "config")
  "converter" (dict "folder" "/converter-config" "key" "converter_config.json" "flag" "--converter-config-filepath=/converter-config/converter_config.json")
  "maintenanceWindows" (dict "folder" "/maintenance-window-config" "key" "config")
  "rules" (dict "folder" "/rules" "flag" "--rules-path=/rules")
-}}
{{- $files := list -}}
{{- range $name, $source := .Values.files -}}
  {{- $inline := kindIs "map" $source.content -}}
  {{- if and $inline $source.existingConfigMap -}}
    {{- fail (printf "files.%s has both content and existingConfigMap. Keep one." $name) -}}
  {{- end -}}
  {{- if or $inline $source.existingConfigMap -}}
    {{- $file := get $places $name -}}
    {{- $_ := set $file "volume" (kebabcase $name) -}}
    {{- $_ = set $file "configMap" ($source.existingConfigMap | default (printf "%s-%s" (include "trellis.name" $) $file.volume)) -}}
    {{- if $inline -}}
      {{- $_ = set $file "data" (hasKey $file "key" | ternary (dict (get $file "key") (toPrettyJson $source.content)) $source.content) -}}
    {{- end -}}
    {{- $files = append $files $file -}}
  {{- end -}}
{{- end -}}
{{- toJson $files -}}
{{- end }}
