# run.sh starts this once the shards are complete.
apiVersion: batch/v1
kind: Job
metadata:
  name: docmuster-merge
spec:
  backoffLimit: 0
  activeDeadlineSeconds: 1800
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000 }
      containers:
        - name: docmuster
          image: docmuster # your build of the Dockerfile
          workingDir: /project
          command: [sh, -c]
          args:
            - |
              docmuster merge parts/part-*.json --report report.json --report report.html
              status=$?
              # A later run with fewer shards must not find these.
              rm -f parts/part-*.json
              exit "$status"
          volumeMounts:
            - { name: project, mountPath: /project }
      volumes:
        - name: project
          persistentVolumeClaim: { claimName: docmuster-project }
