INT(SPECTRAL_OPT_HELD_QUESTIONS, "held-questions", 1, 1e9, AUTO,
    "How many questions a trial holds out: enough for a student to have answered 6, but at most "
    "three eighths of them.")
INT(SPECTRAL_OPT_STUDENT_FOLDS, "student-folds", 2, 1000, AUTO,
    "Into how many folds the students are dealt: 10, or 5 if the similarity is not the "
    "correlation.")
INT(SPECTRAL_OPT_TRIALS, "trials", 1, 1e6, AUTO,
    "How many sets of questions each fold holds out: 60 among all folds, or fewer for long exams.")
FLAG(SPECTRAL_OPT_ADJUST_DIFFICULTY, "adjust-difficulty", 0,
     "Subtract each question's mean before predicting, so that easy and hard ones count alike.")
