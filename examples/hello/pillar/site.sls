site:
  title: Hello from Brine
  topics: [pillar, templates, requisites]
