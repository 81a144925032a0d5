/* Headings that say what a column is, as key_of_heading() spells them. */
#ifndef CLI_INPUT_HEADINGS_H
#define CLI_INPUT_HEADINGS_H

#define SOURCE_HEADINGS                                                                        \
    "source|src|from|fromnodeid|fromnode|fromid|sourceid|node1|nodea|id1|vertex1|user1|gene1|" \
    "protein1|follower|citing|sender|caller"
#define TARGET_HEADINGS                                                                           \
    "target|dst|dest|destination|to|tonodeid|tonode|toid|targetid|node2|nodeb|id2|vertex2|user2|" \
    "gene2|protein2|followee|followed|cited|receiver|recipient|callee"
#define WEIGHT_HEADINGS "weight|weights|similarity|strength"
#define TIME_HEADINGS "time|timestamp|date|datetime|unixts|year"
#define USER_HEADINGS "user|userid|customer|customerid|reviewer|reviewerid|username"
#define ITEM_HEADINGS \
    "item|itemid|movie|movieid|product|productid|book|bookid|film|isbn|asin|businessid"
#define RATING_HEADINGS "rating|ratings|score|stars"
#define TEXT_HEADINGS "text|texts|document|sentence|tweet|content|body|message|review"
#define LABEL_HEADINGS "label|labels|truth|cluster"
#define ID_HEADINGS                                                                           \
    "id|rowid|rownames|uuid|customerid|userid|itemid|productid|orderid|zip|zipcode|postcode|" \
    "postalcode"
#define OTHER_HEADINGS \
    "index|name|title|class|category|group|topic|node|vertex|gene|barcode|description"

#endif
