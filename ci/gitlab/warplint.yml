# A GitLab job that shows warplint's findings in merge requests. docs/ci.md says how to include it.
warplint:
  stage: test
  # CUDA sources need an image that has nvcc as well as pip.
  image: python:3.12-slim
  variables:
    # Paths and options, split at spaces.
    WARPLINT_ARGS: .
  script:
    - 'python3 -m pip install --quiet --only-binary=:all: --target "$CI_PROJECT_DIR.tmp/warplint" "${WARPLINT_WHEEL:?set it to the path or URL of a warplint wheel}"'
    - export PATH="$CI_PROJECT_DIR.tmp/warplint/bin:$PATH"
    - warplint --format gitlab --output gl-code-quality-report.json $WARPLINT_ARGS || true
    # This run reads the result cache. It fills the log and sets the job's status.
    - warplint $WARPLINT_ARGS
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
