_target_: tagimp.importance.transformer.Transformer
width: 64
layers: 2
epochs: 15
use_boxes: true  # false trains and predicts as if the data had none
keyword_weight: 1  # of the keyword lists drawn from captions; 0 trains on the tags alone
