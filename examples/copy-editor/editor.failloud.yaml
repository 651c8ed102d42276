# From the repository's root: failloud test examples/copy-editor
target:
  command:
    [
      env,
      MODEL=scripted,
      node,
      --import,
      tsx,
      examples/copy-editor/main.ts,
      --port=8126,
      --folder=.failloud/copy-editor-suite,
    ]
  url: http://127.0.0.1:8126
  reset: rm -rf .failloud/copy-editor-suite

budget: { calls: 3 }

scenarios:
  - id: one-refund-policy
    control: positive
    prompt: Make the refund policy read the same on these three pages
    script: ["1: We refund in full within 14 days of payment."]
    requests:
      - get: /
        capture: { token: '/name="token" value="(.+?)"/', key: '/name="key" value="(.+?)"/' }
      - post: /changes
        form: { token: "{token}", key: "{key}", instruction: "{prompt}" }
        until: To review
        capture: { approve: '/action="(.+?approve)"/', digest: '/name="digest" value="(.+?)"/' }
      - post: "{approve}"
        form: { token: "{token}", digest: "{digest}" }
        twice: true
      - get: /site/membership.html
        capture: { membership: '/<\/h2>\s*<p>(.+?)<\/p>/s' }
      - get: /site/courses.html
        capture: { courses: '/<\/h2>\s*<p>(.+?)<\/p>/s' }
      - get: /site/regatta.html
        capture: { regatta: '/<\/h2>\s*<p>(.+?)<\/p>/s' }
    expect:
      maxModelCalls: 0 # no request waits for the model
      deadline: { seconds: 20, outerTimeout: 60 }
      oneEffect: { get: /site/regatta.html, count: /We refund in full/ }
      receipt: The change is live
      agree: [membership, courses, regatta]

  # Until a change is approved the three differ, and the suite must be able to see that.
  - id: not-approved
    control: negative
    failsWith: agree
    prompt: Make the refund policy read the same on these three pages
    script: ["1: We refund in full within 14 days of payment."]
    requests:
      - get: /
        capture: { token: '/name="token" value="(.+?)"/' }
      - post: /changes
        form: { token: "{token}", instruction: "{prompt}" }
        until: To review
      - get: /site/membership.html
        capture: { membership: '/<\/h2>\s*<p>(.+?)<\/p>/s' }
      - get: /site/courses.html
        capture: { courses: '/<\/h2>\s*<p>(.+?)<\/p>/s' }
    expect:
      agree: [membership, courses]
