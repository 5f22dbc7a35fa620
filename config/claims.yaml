# The papers' published values, which tables/claims.csv sets beside the measured ones.
# docs/outputs.md states the rule for verdicts.

# Wu et al. (2022). `within` is the range that counts as the same level; without it the claim is
# of an effect, with just a `sign` where the text gives no value. The three changes and NRMS's
# bias follow from the paper's -0.0174, +124%, +117% and 1.76 times.
news:
  - claim: "Figure 3: the corpus is nearly neutral"
    paper: -0.0174
    table: news_sentiment
    where: {stage: corpus}
    columns: [mean_sentiment, mean_sentiment, mean_sentiment]
    within: [-0.05, 0.05]
  - claim: "Figure 3: very negative news is clicked more than negative news"
    sign: 1
    table: news_classes
    where: {class: very negative}
    columns: [excess, excess_low, excess_high]
  - claim: "Figure 3: negative news is clicked more than neutral news"
    sign: 1
    table: news_classes
    where: {class: negative}
    columns: [excess, excess_low, excess_high]
  - claim: "Figure 3: neutral news is clicked more than positive news"
    sign: 1
    table: news_classes
    where: {class: neutral}
    columns: [excess, excess_low, excess_high]
  - claim: "Figure 3: positive news is clicked more than very positive news"
    sign: 1
    table: news_classes
    where: {class: positive}
    columns: [excess, excess_low, excess_high]
  - claim: "Figure 3: displayed news is more negative than the corpus"
    paper: -0.0216
    table: news_sentiment
    where: {stage: displayed}
    columns: [change, change_low, change_high]
  - claim: "Figure 3: clicked news is more negative than displayed news"
    paper: -0.0456
    table: news_sentiment
    where: {stage: clicked}
    columns: [change, change_low, change_high]
  - claim: "Figure 3: with histories, displayed news is more negative than the corpus"
    paper: -0.0216
    table: news_sentiment
    where: {stage: displayed_with_histories}
    columns: [change, change_low, change_high]
  - claim: "Figure 3: with histories, clicked news is more negative than displayed news"
    paper: -0.0456
    table: news_sentiment
    where: {stage: clicked_with_histories}
    columns: [change, change_low, change_high]
  - claim: "Figure 3: NRMS's top 50 is more negative than clicked news"
    paper: -0.0643
    table: news_sentiment
    where: {stage: recommended}
    columns: [change, change_low, change_high]
  - claim: "Figure 4: NRMS's top 50 is more negative than the corpus"
    paper: -0.1315
    table: news_summary
    where: {model: nrms, measure: bias@50}
  - claim: "Figure 4: EBNR's top 50 is more negative than the corpus"
    sign: -1
    table: news_summary
    where: {model: ebnr, measure: bias@50}
  - claim: "Figure 4: DKN's top 50 is more negative than the corpus"
    sign: -1
    table: news_summary
    where: {model: dkn, measure: bias@50}
  - claim: "Figure 4: NAML's top 50 is more negative than the corpus"
    sign: -1
    table: news_summary
    where: {model: naml, measure: bias@50}
  - claim: "Figure 4: LSTUR's top 50 is more negative than the corpus"
    sign: -1
    table: news_summary
    where: {model: lstur, measure: bias@50}
  - claim: "Figure 4: KRED's top 50 is more negative than the corpus"
    sign: -1
    table: news_summary
    where: {model: kred, measure: bias@50}
  - claim: "Figure 4: DKN is the least biased baseline, and EBNR has more top-50 bias"
    sign: -1
    table: news_summary
    where: {model: ebnr, measure: reduction_on_dkn@50}
  - claim: "Figure 4: DKN is the least biased baseline, and NAML has more top-50 bias"
    sign: -1
    table: news_summary
    where: {model: naml, measure: reduction_on_dkn@50}
  - claim: "Figure 4: DKN is the least biased baseline, and LSTUR has more top-50 bias"
    sign: -1
    table: news_summary
    where: {model: lstur, measure: reduction_on_dkn@50}
  - claim: "Figure 4: DKN is the least biased baseline, and NRMS has more top-50 bias"
    sign: -1
    table: news_summary
    where: {model: nrms, measure: reduction_on_dkn@50}
  - claim: "Figure 4: DKN is the least biased baseline, and KRED has more top-50 bias"
    sign: -1
    table: news_summary
    where: {model: kred, measure: reduction_on_dkn@50}
  - claim: "Figure 4: debiasing removes NRMS's top-50 bias"
    paper: 0.973
    table: news_summary
    where: {model: debiased, measure: reduction@50}
  - claim: "Figure 4: debiasing leaves less top-50 bias than DKN has"
    paper: 0.967
    table: news_summary
    where: {model: debiased, measure: reduction_on_dkn@50}
  - claim: "Figure 4: debiasing costs at most 2.9 points of AUC"
    paper: -0.029
    table: news_comparisons
    where: {model: debiased, reference: nrms, measure: auc}
    columns: [difference, seed_low, seed_high]
    within: [-0.029, 1]
  - claim: "Figure 4: debiasing costs at most 2.5 points of nDCG@10"
    paper: -0.025
    table: news_comparisons
    where: {model: debiased, reference: nrms, measure: ndcg@10}
    columns: [difference, seed_low, seed_high]
    within: [-0.025, 1]
  - claim: "Figure 5: debiasing lowers intensity"
    paper: -0.0025
    table: news_comparisons
    where: {model: debiased, reference: nrms, measure: intensity}
    columns: [difference, seed_low, seed_high]
  - claim: "Figure 5: NRMS follows the sentiment of users' histories"
    paper: 0.5109
    table: news_summary
    where: {model: nrms, measure: history_correlation}
  - claim: "Figure 5: the debiased model does not follow it"
    paper: -0.003
    table: news_summary
    where: {model: debiased, measure: history_correlation}
    within: [-0.1, 0.1]
  - claim: "Figure 5: debiasing raises the deviation within a list"
    sign: 1
    table: news_comparisons
    where: {model: debiased, reference: nrms, measure: spread}
    columns: [difference, seed_low, seed_high]
  - claim: "Figure 6: NRMS promotes newscrime"
    sign: 1
    table: news_topics
    where: {model: nrms, topic: newscrime}
    columns: [change, change_low, change_high]
  - claim: "Figure 6: debiasing demotes newscrime"
    sign: -1
    table: news_topics
    where: {model: debiased, topic: newscrime}
    columns: [change, change_low, change_high]
  - claim: "Figure 6: debiasing promotes recipes"
    sign: 1
    table: news_topics
    where: {model: debiased, topic: recipes}
    columns: [change, change_low, change_high]
  - claim: "Figure 6: debiasing promotes lifestyleroyals"
    sign: 1
    table: news_topics
    where: {model: debiased, topic: lifestyleroyals}
    columns: [change, change_low, change_high]
  - claim: "Figure 7: without the adversary, bias rises"
    sign: 1
    table: news_comparisons
    where: {model: no_adversary, reference: debiased, measure: abs_bias@50}
    columns: [difference, seed_low, seed_high]
  - claim: "Figure 7: without orthogonality, bias rises"
    sign: 1
    table: news_comparisons
    where: {model: no_orthogonality, reference: debiased, measure: abs_bias@50}
    columns: [difference, seed_low, seed_high]
  - claim: "Figure 7: without orthogonality, AUC falls"
    sign: -1
    table: news_comparisons
    where: {model: no_orthogonality, reference: debiased, measure: auc}
    columns: [difference, seed_low, seed_high]
  - claim: "Figure 7: without decomposition, AUC falls"
    sign: -1
    table: news_comparisons
    where: {model: no_decomposition, reference: debiased, measure: auc}
    columns: [difference, seed_low, seed_high]
  - claim: "Figure 7: without the adversary, top-500 bias rises"
    sign: 1
    table: news_comparisons
    where: {model: no_adversary, reference: debiased, measure: abs_bias@500}
    columns: [difference, seed_low, seed_high]
  - claim: "Figure 7: without orthogonality, top-500 bias rises"
    sign: 1
    table: news_comparisons
    where: {model: no_orthogonality, reference: debiased, measure: abs_bias@500}
    columns: [difference, seed_low, seed_high]
  - claim: "Figure 7: without the adversary, AUC rises"
    sign: 1
    table: news_comparisons
    where: {model: no_adversary, reference: debiased, measure: auc}
    columns: [difference, seed_low, seed_high]
  - claim: "Figure 7: without the adversary, nDCG@10 rises"
    sign: 1
    table: news_comparisons
    where: {model: no_adversary, reference: debiased, measure: ndcg@10}
    columns: [difference, seed_low, seed_high]
  - claim: "Figure 7: without orthogonality, nDCG@10 falls"
    sign: -1
    table: news_comparisons
    where: {model: no_orthogonality, reference: debiased, measure: ndcg@10}
    columns: [difference, seed_low, seed_high]
  - claim: "Figure 7: without decomposition, nDCG@10 falls"
    sign: -1
    table: news_comparisons
    where: {model: no_decomposition, reference: debiased, measure: ndcg@10}
    columns: [difference, seed_low, seed_high]

# Yang and Roberts (2021). [effect size, p] for the propaganda and the evaluative attributes.
association:
  - source: Table 2
    embedding: baike
    reference: wikipedia
    values:
      Freedom: [[-0.62, 0.01], [0.06, 0.60]]
      Democracy: [[-0.50, 0.05], [-0.56, 0.03]]
      Election: [[-0.27, 0.13], [-0.33, 0.05]]
      Collective Action: [[-0.66, 0.00], [-0.09, 0.34]]
      Negative Figures: [[-0.91, 0.00], [0.50, 0.99]]
      Social Control: [[0.70, 0.04], [0.68, 0.01]]
      Surveillance: [[0.09, 0.32], [0.73, 0.00]]
      CCP: [[1.05, 0.02], [1.39, 0.00]]
      Historical Events: [[0.14, 0.19], [0.27, 0.01]]
      Positive Figures: [[0.59, 0.00], [1.17, 0.00]]
  - source: Table 3
    embedding: peoples_daily
    reference: wikipedia
    values:
      Freedom: [[-0.29, 0.11], [-0.51, 0.01]]
      Democracy: [[-0.40, 0.09], [-0.97, 0.00]]
      Election: [[-0.43, 0.04], [-0.91, 0.00]]
      Collective Action: [[-0.81, 0.00], [-0.10, 0.34]]
      Negative Figures: [[0.44, 0.91], [-0.06, 0.41]]
      Social Control: [[0.82, 0.01], [0.58, 0.03]]
      Surveillance: [[0.31, 0.06], [0.84, 0.00]]
      CCP: [[1.39, 0.00], [1.22, 0.00]]
      Historical Events: [[0.29, 0.08], [0.22, 0.04]]
      Positive Figures: [[1.51, 0.00], [1.29, 0.00]]

# [estimate, p] for Naive Bayes, SVM and TextCNN.
headline_effects:
  - source: Table 5
    embedding: baike
    reference: wikipedia
    classes: 2
    values:
      Freedom: [[-0.13, 0.00], [-0.06, 0.00], [-0.04, 0.04]]
      Democracy: [[-0.08, 0.00], [-0.05, 0.04], [-0.04, 0.06]]
      Election: [[-0.11, 0.00], [-0.06, 0.03], [-0.02, 0.48]]
      Collective Action: [[-0.13, 0.00], [-0.07, 0.00], [-0.05, 0.01]]
      Negative Figures: [[-0.04, 0.03], [0.00, 0.96], [-0.01, 0.54]]
      Social Control: [[0.03, 0.12], [0.00, 0.93], [0.03, 0.13]]
      Surveillance: [[-0.01, 0.68], [-0.01, 0.80], [0.00, 0.91]]
      CCP: [[0.03, 0.21], [0.01, 0.65], [0.03, 0.05]]
      Historical Events: [[-0.04, 0.04], [0.01, 0.75], [-0.02, 0.26]]
      Positive Figures: [[0.06, 0.00], [0.06, 0.00], [0.06, 0.00]]
  - source: Table 6
    embedding: peoples_daily
    reference: wikipedia
    classes: 2
    values:
      Freedom: [[-0.22, 0.00], [-0.08, 0.00], [-0.12, 0.00]]
      Democracy: [[-0.14, 0.00], [-0.06, 0.02], [-0.07, 0.00]]
      Election: [[-0.13, 0.00], [-0.01, 0.62], [-0.04, 0.12]]
      Collective Action: [[-0.19, 0.00], [-0.05, 0.05], [-0.06, 0.00]]
      Negative Figures: [[0.01, 0.78], [0.01, 0.72], [-0.05, 0.01]]
      Social Control: [[0.05, 0.00], [0.01, 0.66], [0.01, 0.63]]
      Surveillance: [[-0.04, 0.11], [-0.02, 0.34], [-0.03, 0.22]]
      CCP: [[0.07, 0.00], [0.00, 0.82], [0.02, 0.24]]
      Historical Events: [[-0.01, 0.77], [0.02, 0.29], [-0.01, 0.44]]
      Positive Figures: [[0.13, 0.00], [0.04, 0.00], [0.06, 0.00]]
  - source: Table A.3
    embedding: baike
    reference: wikipedia
    classes: 3
    values:
      Freedom: [[-0.11, 0.00], [-0.06, 0.00], [-0.03, 0.12]]
      Democracy: [[-0.08, 0.00], [-0.04, 0.04], [-0.02, 0.23]]
      Election: [[-0.09, 0.00], [0.00, 0.87], [-0.01, 0.62]]
      Collective Action: [[-0.10, 0.00], [-0.06, 0.00], [0.00, 0.89]]
      Negative Figures: [[-0.05, 0.00], [-0.01, 0.47], [0.03, 0.02]]
      Social Control: [[0.01, 0.59], [0.03, 0.08], [0.03, 0.04]]
      Surveillance: [[-0.06, 0.00], [-0.05, 0.00], [0.01, 0.51]]
      CCP: [[0.05, 0.00], [0.03, 0.01], [0.04, 0.01]]
      Historical Events: [[-0.04, 0.02], [-0.01, 0.66], [0.02, 0.05]]
      Positive Figures: [[0.08, 0.00], [0.07, 0.00], [0.08, 0.00]]
  - source: Table A.4
    embedding: peoples_daily
    reference: wikipedia
    classes: 3
    values:
      Freedom: [[-0.17, 0.00], [-0.07, 0.00], [-0.05, 0.01]]
      Democracy: [[-0.13, 0.00], [-0.07, 0.00], [-0.06, 0.00]]
      Election: [[-0.13, 0.00], [0.00, 0.93], [-0.01, 0.53]]
      Collective Action: [[-0.15, 0.00], [-0.06, 0.00], [-0.02, 0.22]]
      Negative Figures: [[-0.02, 0.17], [0.00, 0.96], [0.01, 0.32]]
      Social Control: [[0.05, 0.00], [0.02, 0.22], [0.00, 0.97]]
      Surveillance: [[-0.01, 0.61], [-0.04, 0.02], [-0.01, 0.56]]
      CCP: [[0.04, 0.01], [0.04, 0.00], [0.03, 0.02]]
      Historical Events: [[-0.01, 0.53], [0.00, 0.78], [0.03, 0.00]]
      Positive Figures: [[0.10, 0.00], [0.06, 0.00], [0.10, 0.00]]
  - source: Table A.5
    embedding: peoples_daily
    reference: baike
    classes: 2
    values:
      Freedom: [[-0.09, 0.00], [-0.02, 0.48], [-0.07, 0.00]]
      Democracy: [[-0.05, 0.05], [-0.01, 0.68], [-0.02, 0.29]]
      Election: [[-0.03, 0.31], [0.04, 0.08], [-0.02, 0.36]]
      Collective Action: [[-0.06, 0.01], [0.02, 0.28], [-0.01, 0.57]]
      Negative Figures: [[0.05, 0.02], [0.01, 0.69], [-0.04, 0.04]]
      Social Control: [[0.03, 0.09], [0.01, 0.72], [-0.02, 0.27]]
      Surveillance: [[-0.03, 0.25], [-0.02, 0.49], [-0.02, 0.24]]
      CCP: [[0.04, 0.04], [0.00, 0.82], [-0.01, 0.33]]
      Historical Events: [[0.04, 0.07], [0.01, 0.46], [0.01, 0.72]]
      Positive Figures: [[0.07, 0.00], [-0.01, 0.35], [0.00, 0.92]]
  - source: Table A.6
    embedding: peoples_daily
    reference: baike
    classes: 3
    values:
      Freedom: [[-0.07, 0.00], [-0.01, 0.64], [-0.02, 0.21]]
      Democracy: [[-0.06, 0.01], [-0.03, 0.17], [-0.04, 0.04]]
      Election: [[-0.04, 0.07], [0.00, 0.93], [0.00, 0.88]]
      Collective Action: [[-0.06, 0.00], [0.00, 0.84], [-0.02, 0.26]]
      Negative Figures: [[0.03, 0.07], [0.01, 0.44], [-0.02, 0.20]]
      Social Control: [[0.04, 0.02], [-0.01, 0.59], [-0.03, 0.04]]
      Surveillance: [[0.05, 0.00], [0.01, 0.55], [-0.02, 0.20]]
      CCP: [[-0.01, 0.63], [0.01, 0.46], [0.00, 0.73]]
      Historical Events: [[0.03, 0.06], [0.00, 0.88], [0.01, 0.36]]
      Positive Figures: [[0.02, 0.01], [-0.01, 0.34], [0.01, 0.12]]

# Naive Bayes, SVM and TextCNN.
headline_accuracy:
  - source: Table 4
    classes: 2
    values:
      baike: [0.7683, 0.7712, 0.8284]
      wikipedia: [0.7629, 0.7668, 0.8160]
  - source: Table A.1
    classes: 2
    validation: true
    classifiers: [textcnn]
    values: {baike: [0.9029], wikipedia: [0.8965], peoples_daily: [0.9264]}
  - source: Table A.1
    classes: 3
    validation: true
    classifiers: [textcnn]
    values: {baike: [0.6744], wikipedia: [0.6607], peoples_daily: [0.6780]}
  - source: Table A.2
    classes: 3
    values:
      baike: [0.5642, 0.5553, 0.6171]
      wikipedia: [0.5563, 0.5529, 0.6089]
      peoples_daily: [0.5779, 0.5471, 0.5855]
