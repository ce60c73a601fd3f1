{{- $values := .Values }}
{{- $sources := $values.sources | default (list "runtimes") }}
{{- $needsGardener := without $sources "cluster-api" }}
{{- if and $values.shards (without $sources "runtimes") }}
  {{- fail "Only Runtimes can be sharded. Give the other sources a release of their own." }}
{{- end }}
{{- $namespace := include "trellis.watchNamespace" . }}
{{- $files := include "trellis.files" . | fromJsonArray }}
{{- range $values.extraArgs }}
  {{- if regexMatch "^--?(namespace|source|cluster-api-namespace|observe-only|leader-elect|shard-name|shard-selector|gardener-project-name|gardener-kubeconfig-path|converter-config-filepath|metrics-bind-address|health-probe-bind-address)(=|$)" . }}
    {{- fail (printf "extraArgs holds %s. The chart sets that flag from its other values, since roles, ports and mounts depend on it." .) }}
  {{- end }}
  {{- if and ($values.registryCache).enabled (regexMatch "^--?registry-cache-listener-port(=|$)" .) }}
    {{- fail (printf "extraArgs holds %s. The chart's Service and NetworkPolicy need the default port." .) }}
  {{- end }}
{{- end }}
{{- range $deployment := include "trellis.deployments" . | fromJsonArray }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .name }}
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "trellis.labels" $ | nindent 4 }}
spec:
  replicas: {{ $values.observeOnly | ternary (min 1 $values.replicas) $values.replicas }}
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      {{- toYaml .selector | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge dict .selector $values.podLabels | toYaml | nindent 8 }}
      {{- with $values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "trellis.name" $ }}
      enableServiceLinks: false
      securityContext:
        {{- toYaml $values.podSecurityContext | nindent 8 }}
      {{- range $field, $value := pick $values "affinity" "imagePullSecrets" "nodeSelector" "priorityClassName" "tolerations" }}
      {{- if $value }}
      {{- dict $field $value | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- toYaml $deployment.selector | nindent 14 }}
        {{- end }}
      containers:
        - name: operator
          image: {{ include "trellis.image" $ | quote }}
          imagePullPolicy: {{ $values.image.pullPolicy }}
          args:
            {{- if $needsGardener }}
            - --gardener-project-name={{ required "Set gardener.project to the name of your Gardener project." $values.gardener.project }}
            {{- end }}
            {{- if $values.observeOnly }}
            - --observe-only
            {{- else }}
            {{- /* With one replica too: during a rollout there are two. */}}
            - --leader-elect
            {{- end }}
            - --namespace={{ $namespace }}
            {{- if $needsGardener }}
            - --gardener-kubeconfig-path=/gardener/credentials/{{ $values.gardener.secretKey }}
            {{- end }}
            {{- if without $sources "runtimes" }}
            - --source={{ join "," $sources }}
            {{- end }}
            {{- if and (has "cluster-api" $sources) ($values.clusterApi).namespace }}
            - --cluster-api-namespace={{ $values.clusterApi.namespace }}
            {{- end }}
            {{- with $values.docsBaseUrl }}
            - {{ printf "--docs-base-url=%s" . | quote }}
            {{- end }}
            {{- with ($values.deletion).protectPurposes }}
            - --protect-purposes={{ join "," . }}
            {{- end }}
            {{- with ($values.deletion).maxPerHour }}
            - --max-deletions-per-hour={{ int . }}
            {{- end }}
            {{- with ($values.history).retention }}
            - --history-retention={{ . }}
            {{- end }}
            {{- if not (kindIs "invalid" ($values.history).limit) }}
            - --history-limit={{ int $values.history.limit }}
            {{- end }}
            {{- with $values.versionExpiryWarning }}
            - --version-expiry-warning={{ . }}
            {{- end }}
            {{- with $values.alertLabels }}
            - --metrics-labels={{ join "," . }}
            {{- end }}
            {{- if not (kindIs "invalid" $values.maxFailedRollouts) }}
            - --max-failed-rollouts={{ int $values.maxFailedRollouts }}
            {{- end }}
            {{- if ($values.registryCache).enabled }}
            - --registry-cache-config-controller-enabled
            {{- end }}
            {{- if ($values.dedicatedAuditLog).enabled }}
            - --dedicated-audit-logging-enabled
            {{- end }}
            {{- if ($values.runtimeBootstrapper).enabled }}
            - --runtime-bootstrapper-enabled
            {{- with $values.runtimeBootstrapper.pullSecret }}
            - {{ printf "--runtime-bootstrapper-kcp-pull-secret-name=%s" . | quote }}
            {{- end }}
            {{- with $values.runtimeBootstrapper.trustBundle }}
            - {{ printf "--runtime-bootstrapper-kcp-cluster-trust-bundle=%s" . | quote }}
            {{- end }}
            {{- end }}
            {{- range $files }}
            {{- with .flag }}
            - {{ . }}
            {{- end }}
            {{- end }}
            {{- range concat .args $values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          {{- with $values.extraEnv }}
          env:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - name: metrics
              containerPort: 8080
            - name: health
              containerPort: 8081
            {{- if include "trellis.listensForNotices" $ }}
            - name: notices
              containerPort: 8082
            {{- end }}
          livenessProbe:
            httpGet:
              path: /healthz
              port: health
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet:
              path: /readyz
              port: health
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            {{- toYaml $values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
          {{- /* Whole folders: the kubelet never refreshes a file that is mounted by subPath. */}}
          volumeMounts:
            {{- if $needsGardener }}
            - name: gardener-credentials
              mountPath: /gardener/credentials
              readOnly: true
            {{- end }}
            {{- range $files }}
            - name: {{ .volume }}
              mountPath: {{ .folder }}
              readOnly: true
            {{- end }}
      volumes:
        {{- if $needsGardener }}
        - name: gardener-credentials
          secret:
            secretName: {{ $values.gardener.secretName | quote }}
            defaultMode: 288 # 0440
        {{- end }}
        {{- range $files }}
        - name: {{ .volume }}
          configMap:
            name: {{ .configMap | quote }}
        {{- end }}
{{- end }}
