# The study of Arima and Okada (2026), Sensors 26(2):604. The objects and questions are this
# package's own. Copy this file to make your own study; docs/design.md explains each key.
format: 1
title: Kitchen or garage
categories: [kitchen, garage]

# An object with no picture or model is drawn by the page, if it is one of these twelve.
objects:
  - {id: frying_pan, category: kitchen, difficulty: easy}
  - {id: kettle, category: kitchen, difficulty: easy}
  - {id: ladle, category: kitchen, difficulty: easy}
  - {id: hammer, category: garage, difficulty: easy}
  - {id: wrench, category: garage, difficulty: easy}
  - {id: saw, category: garage, difficulty: easy}
  - {id: scraper, category: kitchen, difficulty: hard}
  - {id: shears, category: kitchen, difficulty: hard}
  - {id: blowtorch, category: kitchen, difficulty: hard}
  - {id: funnel, category: garage, difficulty: hard}
  - {id: brush, category: garage, difficulty: hard}
  - {id: oil_can, category: garage, difficulty: hard}

conditions:
  - {name: practice, partner: none, practice: true, trials: 8}
  - {name: individual, partner: none}
  - {name: bot, partner: bot}
  - {name: human, partner: human, swap_categories: true}
  # - {name: agent, partner: agent, settings: {model: concept}}

# The paper's fixed order. An inner list is counterbalanced: [practice, individual, [bot, human]]
order: [practice, individual, bot, human]

timing:
  lead_in_s: 10
  waiting_s: 1.5
  showing_s: 3
  showings: 2

questions:
  - id: together
    text: How well did you and your partner work together?
    scale: [1, 7]
    ends: [Very badly, Very well]
    after: [bot, human]
  - id: predictable
    text: How easy was it to tell what your partner would do?
    scale: [1, 7]
    ends: [Very hard, Very easy]
    after: [bot, human]
